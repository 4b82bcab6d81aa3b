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
  <artifactId>podpool-kubelet-settings</artifactId>
  <description>Turns a reclass model into kubelet settings</description>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-config</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-kubernetes</artifactId></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path><groupId>io.micronaut</groupId><artifactId>micronaut-inject-java</artifactId></path>
          </annotationProcessorPaths>
          <annotationProcessorPathsUseDepMgmt>true</annotationProcessorPathsUseDepMgmt>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <!-- Small, so that the tests of size limits fail if a limit comes too late. -->
        <configuration><argLine>${argLine} -Xmx256m</argLine></configuration>
      </plugin>
    </plugins>
  </build>
</project>
