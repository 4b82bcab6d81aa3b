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
  <artifactId>podpool-config</artifactId>
  <description>Reads nodepool.yaml into a Config</description>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-formats</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>schemas</artifactId></dependency>
    <dependency><groupId>org.yaml</groupId><artifactId>snakeyaml</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <!-- Small, so that the tests of size limits fail if a limit comes too late. -->
        <configuration><argLine>${argLine} -Xmx256m</argLine></configuration>
      </plugin>
    </plugins>
  </build>
</project>
