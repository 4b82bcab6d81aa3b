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
  <artifactId>podpool-allocator</artifactId>
  <description>The rules that decide who gets which node, in plain Java</description>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>schemas</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-formats</artifactId></dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The request service's tests use its sample configs. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions><execution><goals><goal>test-jar</goal></goals></execution></executions>
      </plugin>
    </plugins>
  </build>
</project>
