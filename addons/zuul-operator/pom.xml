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
  <artifactId>podpool-zuul-operator</artifactId>
  <description>Runs a whole Zuul from one resource</description>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-config</artifactId></dependency>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-kubernetes</artifactId></dependency>
    <dependency><groupId>io.javaoperatorsdk</groupId><artifactId>operator-framework-core</artifactId><version>5.3.2</version></dependency>
    <dependency><groupId>org.bouncycastle</groupId><artifactId>bcpkix-jdk18on</artifactId></dependency>
    <dependency><groupId>io.fabric8</groupId><artifactId>generator-annotations</artifactId></dependency>
    <dependency><groupId>io.fabric8</groupId><artifactId>crd-generator-api-v2</artifactId><scope>test</scope></dependency>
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
    </plugins>
  </build>
</project>
