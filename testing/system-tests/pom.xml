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
  <artifactId>podpool-system-tests</artifactId>
  <description>Whole stories and fault runs against real servers</description>

  <properties>
    <forks>3</forks>
  </properties>

  <dependencies>
    <dependency><groupId>dev.podpool</groupId><artifactId>podpool-testkit</artifactId></dependency>
    <dependency><groupId>org.apache.avro</groupId><artifactId>avro-compiler</artifactId><version>${avro.version}</version><scope>test</scope></dependency>
    <dependency><groupId>org.apache.avro</groupId><artifactId>avro-idl</artifactId><version>${avro.version}</version><scope>test</scope></dependency>
    <dependency><groupId>org.testcontainers</groupId><artifactId>testcontainers</artifactId><scope>test</scope></dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId><artifactId>selenium-remote-driver</artifactId><version>4.53.0</version><scope>test</scope>
      <!-- It would download browsers. The tests bring their own. -->
      <exclusions><exclusion><groupId>org.seleniumhq.selenium</groupId><artifactId>selenium-manager</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution>
        </executions>
        <configuration>
          <!-- Tests mostly wait for a cluster, so several classes run at once, each in a JVM of its own. -->
          <forkCount>${forks}</forkCount>
          <runOrder>alphabetical</runOrder>
          <argLine>-Xmx2g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dlogback.configurationFile=dev/podpool/runtime/logback.xml</argLine>
          <systemPropertyVariables>
            <podpool.home>${maven.multiModuleProjectDirectory}</podpool.home>
          </systemPropertyVariables>
          <!-- For ComposeIT. Testcontainers takes both from its environment alone. -->
          <environmentVariables>
            <TESTCONTAINERS_RYUK_DISABLED>true</TESTCONTAINERS_RYUK_DISABLED>
            <PATH>${project.build.directory}/bin${path.separator}${env.PATH}</PATH>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
