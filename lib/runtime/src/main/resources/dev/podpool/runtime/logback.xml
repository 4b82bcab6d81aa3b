<configuration>
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>
  <conversionRule conversionWord="plain" class="dev.podpool.runtime.PlainLog$MessageConverter"/>
  <conversionRule conversionWord="plainTrace" class="dev.podpool.runtime.PlainLog$TraceConverter"/>

  <!-- PODPOOL_LOG_FORMAT names one of these two. -->
  <appender name="text" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <filter class="dev.podpool.runtime.RepeatFilter"/>
    <encoder>
      <!-- Users' text cannot start a line of its own or steer a terminal. -->
      <pattern>%d{yyyy-MM-dd HH:mm:ss.SSS} %-5level %logger{0}: %plain(%msg %kvp){}%n%plainTrace</pattern>
    </encoder>
  </appender>
  <appender name="json" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <filter class="dev.podpool.runtime.RepeatFilter"/>
    <encoder class="dev.podpool.runtime.PlainLog$EscapingJsonEncoder">
      <withFormattedMessage>true</withFormattedMessage>
      <withMessage>false</withMessage>
      <withArguments>false</withArguments>
      <withContext>false</withContext>
      <withSequenceNumber>false</withSequenceNumber>
      <withNanoseconds>false</withNanoseconds>
    </encoder>
  </appender>

  <!-- These warn about a single replica, a new data folder, and a feature that is not used. -->
  <logger name="org.apache.kafka.streams.StreamsConfig" level="ERROR"/>
  <logger name="org.apache.kafka.streams.processor.internals.assignment.DefaultStandbyTaskAssignor" level="ERROR"/>
  <logger name="org.apache.kafka.controller.QuorumController" level="ERROR"/>
  <!-- It warns of the Zuul resource's alpha version. -->
  <logger name="io.fabric8.kubernetes.client.dsl.internal.VersionUsageUtils" level="ERROR"/>
  <!-- It repeats, as an error of its own, a failure to listen that the start reports. -->
  <logger name="io.micronaut.http.server.netty.NettyHttpServer" level="OFF"/>
  <logger name="dev.podpool" level="${PODPOOL_LOG_LEVEL:-INFO}"/>
  <!-- It prints a stack trace a second in an outage, and at DEBUG every packet, with the tokens in it. -->
  <logger name="org.apache.zookeeper" level="ERROR"/>
  <root level="${PODPOOL_LIBRARY_LOG_LEVEL:-WARN}">
    <appender-ref ref="${PODPOOL_LOG_FORMAT:-text}"/>
  </root>
</configuration>
