<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.podpool</groupId>
    <artifactId>podpool</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>podpool-testkit</artifactId>
  <description>Real servers, the auditor and fault runs, for tests and benchmarks</description>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-server</artifactId></dependency>
    <!-- ZooKeeper's server needs it, and its client does not. -->
    <dependency><groupId>io.dropwizard.metrics</groupId><artifactId>metrics-core</artifactId><version>4.2.37</version><scope>runtime</scope></dependency>
    <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId></dependency>
  </dependencies>
</project>
