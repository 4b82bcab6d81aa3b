# The podpool image. Its entry point is the podpool command.
ARG JDK_IMAGE=docker.io/library/eclipse-temurin:25.0.1_8-jdk-noble
ARG JRE_IMAGE=docker.io/library/eclipse-temurin:25.0.1_8-jre-noble
# "source" builds podpool here. "archive" takes what dev/release has left in target/.
ARG BUILD_FROM=source

FROM ${JDK_IMAGE} AS source
COPY . /src
RUN --mount=type=cache,target=/root/.m2 mkdir /release && /src/dev/release /tmp && tar -xf /tmp/podpool-[0-9]*.tar.gz -C /release

FROM ${JRE_IMAGE} AS archive
ADD target/podpool-[0-9]*.tar.gz /release/

FROM ${BUILD_FROM} AS release

FROM ${JRE_IMAGE}
# Group 0 can write too, because OpenShift picks the user id.
RUN echo 'podpool:x:10001:0::/var/lib/podpool:/bin/false' >>/etc/passwd \
    && mkdir -p /var/lib/podpool/secrets /var/lib/podpool/state \
    && chown -R 10001:0 /var/lib/podpool && chmod -R 770 /var/lib/podpool
COPY --from=release /release/podpool-* /opt/podpool/
RUN /opt/podpool/podpool prepare
ENV PATH=/opt/podpool:$PATH \
    HOME=/var/lib/podpool \
    PODPOOL_HTTP_HOST=0.0.0.0 \
    PODPOOL_JAVA_OPTS=-XX:MaxRAMPercentage=50 \
    PODPOOL_STATE_DIR=/var/lib/podpool/state
USER 10001
WORKDIR /var/lib/podpool
EXPOSE 8005 8006 8007
ENTRYPOINT ["podpool"]
