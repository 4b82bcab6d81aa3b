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
  <artifactId>podpool-runners</artifactId>
  <description>Serves GitHub Actions and Gitea Actions with one-job runners</description>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-door</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-commands</artifactId></dependency>
  </dependencies>
</project>
