<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.podpool</groupId>
    <artifactId>podpool</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>launcher-service</artifactId>
  <description>Makes pods and volumes match the allocator's decisions</description>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-kubernetes</artifactId></dependency>
  </dependencies>
</project>
