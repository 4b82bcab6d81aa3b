<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.podpool</groupId>
    <artifactId>podpool</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>podpool-server</artifactId>
  <description>Wires the services, doors and add-ons into the podpool command</description>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>cli</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>request-service</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>launcher-service</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>reconciler-service</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-zuul</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-runners</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-kubelet-settings</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-zuul-operator</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.dataformat</groupId><artifactId>jackson-dataformat-yaml</artifactId></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>${kafka.version}</version></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-metadata</artifactId><version>${kafka.version}</version></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-server</artifactId><version>${kafka.version}</version></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-server-common</artifactId><version>${kafka.version}</version></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-raft</artifactId><version>${kafka.version}</version></dependency>
    <dependency><groupId>com.tngtech.archunit</groupId><artifactId>archunit</artifactId><version>1.5.1</version><scope>test</scope></dependency>
  </dependencies>

  <build>
    <resources>
      <resource><directory>src/main/resources</directory></resource>
      <!-- podpool init makes the very roles that the manual tells people to apply. -->
      <resource><directory>../deploy/rbac</directory><targetPath>dev/podpool/server/install</targetPath></resource>
    </resources>
    <plugins>
      <plugin><artifactId>maven-dependency-plugin</artifactId></plugin>
    </plugins>
  </build>
</project>
