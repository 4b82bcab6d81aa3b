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
  <artifactId>podpool-door</artifactId>
  <description>The door interface, and what doors share: commands, a view of the allocator's records, and keys</description>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-kubernetes</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-api</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-config</artifactId></dependency>
    <dependency><groupId>org.bouncycastle</groupId><artifactId>bcpkix-jdk18on</artifactId></dependency>
  </dependencies>
</project>
