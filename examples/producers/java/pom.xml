<?xml version="1.0" encoding="UTF-8"?>
<!--
  A project of its own. From podpool's source folder:

    ./mvnw -q -Dquick -DskipTests -pl schemas -am install
    ./mvnw -q -f examples/producers/java compile exec:java -Dexec.args=small
-->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.example</groupId>
  <artifactId>producer</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <exec.mainClass>Producer</exec.mainClass>
  </properties>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>schemas</artifactId><version>0.2.0</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><version>2.0.17</version></dependency>
  </dependencies>
</project>
