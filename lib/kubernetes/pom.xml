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
  <artifactId>podpool-kubernetes</artifactId>
  <description>Kubeconfigs, clients and rights</description>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-runtime</artifactId></dependency>
    <dependency><groupId>io.fabric8</groupId><artifactId>kubernetes-client</artifactId></dependency>
    <dependency><groupId>io.fabric8</groupId><artifactId>kubernetes-httpclient-okhttp</artifactId></dependency>
    <dependency><groupId>org.yaml</groupId><artifactId>snakeyaml</artifactId></dependency>
    <dependency><groupId>org.bouncycastle</groupId><artifactId>bcpkix-jdk18on</artifactId></dependency>
  </dependencies>
</project>
