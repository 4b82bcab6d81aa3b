<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.podpool</groupId>
    <artifactId>podpool</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>request-service</artifactId>
  <description>Runs the allocator in Kafka Streams, and serves the HTTP API and the status page</description>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-allocator</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-door</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-commands</artifactId></dependency>
    <dependency><groupId>io.micronaut</groupId><artifactId>micronaut-websocket</artifactId></dependency>
    <dependency><groupId>io.micronaut.security</groupId><artifactId>micronaut-security</artifactId></dependency>
    <dependency><groupId>io.projectreactor</groupId><artifactId>reactor-core</artifactId></dependency>
    <dependency><groupId>io.swagger.core.v3</groupId><artifactId>swagger-annotations</artifactId></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-streams</artifactId></dependency>
    <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId><scope>test</scope></dependency>
    <!-- The status page's libraries. The files that it loads need nothing else. -->
    <dependency>
      <groupId>org.webjars.npm</groupId><artifactId>lit-html</artifactId><version>3.2.1</version><scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.webjars.npm</groupId><artifactId>chart.js</artifactId><version>4.4.9</version><scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-streams-test-utils</artifactId><version>${kafka.version}</version><scope>test</scope></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-allocator</artifactId><version>${project.version}</version><type>test-jar</type><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path><groupId>io.micronaut</groupId><artifactId>micronaut-inject-java</artifactId></path>
            <path><groupId>io.micronaut.openapi</groupId><artifactId>micronaut-openapi</artifactId></path>
          </annotationProcessorPaths>
          <annotationProcessorPathsUseDepMgmt>true</annotationProcessorPathsUseDepMgmt>
          <compilerArgs combine.children="append">
            <arg>-Amicronaut.openapi.filename=openapi</arg>
            <!-- The description takes its text from the comments of the API's types, which only their source has. -->
            <arg>-sourcepath</arg>
            <arg>${project.basedir}/../lib/api/src/main/java</arg>
            <arg>-Xprefer:source</arg>
            <arg>-implicit:none</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
