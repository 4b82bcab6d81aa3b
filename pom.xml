<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.podpool</groupId>
  <artifactId>podpool</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <description>Ready Kubernetes and OpenShift pods for CI systems, within capacity limits</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>schemas</module>
    <module>lib/formats</module>
    <module>lib/api</module>
    <module>lib/allocator</module>
    <module>lib/config</module>
    <module>lib/runtime</module>
    <module>lib/kubernetes</module>
    <module>lib/door</module>
    <module>lib/commands</module>
    <module>doors/zuul</module>
    <module>doors/runners</module>
    <module>request-service</module>
    <module>launcher-service</module>
    <module>reconciler-service</module>
    <module>addons/kubelet-settings</module>
    <module>addons/zuul-operator</module>
    <module>cli</module>
    <module>server</module>
    <module>testing/testkit</module>
    <module>testing/bench</module>
    <module>testing/system-tests</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <maven.compiler.parameters>true</maven.compiler.parameters>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2027-01-01T00:00:00Z</project.build.outputTimestamp>

    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dlogback.configurationFile=dev/podpool/runtime/logback.xml -DPODPOOL_LOG_LEVEL=WARN -DPODPOOL_LIBRARY_LOG_LEVEL=ERROR</argLine>

    <avro.version>1.12.2</avro.version>
    <crypto.platform>linux-x86_64</crypto.platform>
    <fabric8.version>7.9.0</fabric8.version>
    <kafka.version>4.4.0</kafka.version>
    <micronaut.version>4.10.8</micronaut.version>

    <!-- The newest that run on JDK 17. The jdk21 profile moves them on. -->
    <errorprone.version>2.42.0</errorprone.version>
    <formatter.version>2.80.0</formatter.version>
    <errorprone.args>-Xplugin:ErrorProne -XepExcludedPaths:.*/target/.* -XepDisableWarningsInGeneratedCode -Xep:MissingSummary:OFF -Xep:StringSplitter:OFF</errorprone.args>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>dev.podpool</groupId><artifactId>schemas</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-formats</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-api</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-allocator</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-config</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-runtime</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-kubernetes</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-door</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-commands</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-zuul</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-runners</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>request-service</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>launcher-service</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>reconciler-service</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-kubelet-settings</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-zuul-operator</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>cli</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-server</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-testkit</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.podpool</groupId><artifactId>podpool-bench</artifactId><version>${project.version}</version></dependency>

      <dependency><groupId>org.bouncycastle</groupId><artifactId>bcpkix-jdk18on</artifactId><version>1.87</version></dependency>
      <dependency><groupId>org.apache.avro</groupId><artifactId>avro</artifactId><version>${avro.version}</version></dependency>
      <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-clients</artifactId><version>${kafka.version}</version></dependency>
      <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-streams</artifactId><version>${kafka.version}</version></dependency>
      <dependency><groupId>com.nimbusds</groupId><artifactId>nimbus-jose-jwt</artifactId><version>10.10</version></dependency>
      <dependency><groupId>software.amazon.cryptools</groupId><artifactId>AmazonCorrettoCryptoProvider</artifactId><version>2.5.0</version><classifier>${crypto.platform}</classifier></dependency>
      <dependency><groupId>org.assertj</groupId><artifactId>assertj-core</artifactId><version>3.27.7</version></dependency>
      <dependency><groupId>org.awaitility</groupId><artifactId>awaitility</artifactId><version>4.3.0</version></dependency>
      <dependency>
        <groupId>io.fabric8</groupId><artifactId>kubernetes-client</artifactId><version>${fabric8.version}</version>
        <exclusions>
          <exclusion><groupId>io.fabric8</groupId><artifactId>kubernetes-httpclient-vertx</artifactId></exclusion>
        </exclusions>
      </dependency>
      <!-- Not the JDK's client: its WebSocket sends no pings, and misses a cut that comes right after a message. -->
      <dependency><groupId>io.fabric8</groupId><artifactId>kubernetes-httpclient-okhttp</artifactId><version>${fabric8.version}</version></dependency>
      <dependency><groupId>io.fabric8</groupId><artifactId>kubernetes-client-bom</artifactId><version>${fabric8.version}</version><type>pom</type><scope>import</scope></dependency>
      <dependency><groupId>org.testcontainers</groupId><artifactId>testcontainers-bom</artifactId><version>2.0.5</version><type>pom</type><scope>import</scope></dependency>
      <dependency><groupId>io.micronaut.platform</groupId><artifactId>micronaut-platform</artifactId><version>${micronaut.version}</version><type>pom</type><scope>import</scope></dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency><groupId>org.jspecify</groupId><artifactId>jspecify</artifactId><version>1.0.0</version></dependency>
    <dependency><groupId>org.jetbrains</groupId><artifactId>annotations</artifactId><version>26.1.0</version><scope>provided</scope></dependency>
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.assertj</groupId><artifactId>assertj-core</artifactId><scope>test</scope></dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin>
        <!-- A module that names this plugin can be run in place: the podpool script reads the file. -->
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.9.0</version>
          <executions>
            <execution>
              <id>classpath</id>
              <phase>package</phase>
              <goals><goal>build-classpath</goal></goals>
              <configuration>
                <includeScope>runtime</includeScope>
                <outputFile>${project.build.directory}/classpath</outputFile>
                <regenerateFile>true</regenerateFile>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.0</version>
          <configuration>
            <archive><manifest><addDefaultImplementationEntries>true</addDefaultImplementationEntries></manifest></archive>
          </configuration>
        </plugin>
        <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
        <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.4</version></plugin>
        <plugin><artifactId>maven-failsafe-plugin</artifactId><version>3.5.4</version></plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <java>
            <palantirJavaFormat><version>${formatter.version}</version></palantirJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- On unless -Dquick: the formatter check and Error Prone on all code, NullAway on source. -->
    <profile>
      <id>lint</id>
      <activation><property><name>!quick</name></property></activation>
      <properties>
        <!-- Set it to false to see every warning at once. -->
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution><phase>validate</phase><goals><goal>check</goal></goals></execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <annotationProcessorPaths combine.children="append">
                <path><groupId>com.google.errorprone</groupId><artifactId>error_prone_core</artifactId><version>${errorprone.version}</version></path>
                <path><groupId>com.uber.nullaway</groupId><artifactId>nullaway</artifactId><version>0.14.4</version></path>
              </annotationProcessorPaths>
              <compilerArgs combine.children="append">
                <arg>-XDcompilePolicy=simple</arg>
                <arg>-XDaddTypeAnnotationsToSymbol=true</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.args} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.podpool -XepOpt:NullAway:ExcludedFieldAnnotations=picocli.CommandLine.Option,picocli.CommandLine.Parameters,picocli.CommandLine.Mixin,picocli.CommandLine.Spec,picocli.CommandLine.ParentCommand</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.args} -Xep:NullAway:OFF -XepOpt:NullAway:AnnotatedPackages=dev.podpool</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>arm</id>
      <activation><os><arch>aarch64</arch></os></activation>
      <properties>
        <crypto.platform>linux-aarch_64</crypto.platform>
      </properties>
    </profile>
    <profile>
      <id>jdk21</id>
      <activation><jdk>[21,)</jdk></activation>
      <properties>
        <errorprone.version>2.53.0</errorprone.version>
      </properties>
    </profile>
  </profiles>
</project>
