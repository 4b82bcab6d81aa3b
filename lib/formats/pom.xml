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
  <artifactId>podpool-formats</artifactId>
  <description>How Kubernetes names, pool names, durations and PEM are written</description>

  <dependencies>
    <!-- Only Pem.privateKey needs it, so a module that reads keys names it too. -->
    <dependency><groupId>org.bouncycastle</groupId><artifactId>bcpkix-jdk18on</artifactId><optional>true</optional></dependency>
  </dependencies>
</project>
