# podpool with all that it needs. docs/operations.md has the settings.
#
#   docker compose up --build --detach --wait
#   docker compose exec request-service podpool run small -- uname -a
name: podpool

x-podpool: &podpool
  image: ${PODPOOL_IMAGE:-localhost/podpool:0.2.0}
  pull_policy: never
  restart: unless-stopped
  read_only: true
  tmpfs: ["/tmp:exec"] # RocksDB and the compression libraries unpack their native code here.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 1g
  networks: [default, cluster]

x-service: &service
  <<: *podpool
  depends_on:
    kafka: {condition: service_healthy}
    kubeconfig: {condition: service_completed_successfully}
  healthcheck: &healthcheck
    # The image has bash, and need not have curl.
    test:
      - CMD
      - bash
      - -c
      - >-
        exec 3<>/dev/tcp/127.0.0.1/$$PODPOOL_HTTP_PORT &&
        printf 'GET /ready HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3 &&
        read -r _ status _ <&3 && [[ $$status == 200 ]]
    interval: 2s
    timeout: 10s
    retries: 5
    start_period: 5m

x-environment: &environment
  PODPOOL_KAFKA_BOOTSTRAP_SERVERS: kafka:19092
  PODPOOL_INSTANCE_ID: compose
  PODPOOL_LOG_FORMAT: ${PODPOOL_LOG_FORMAT:-text}
  PODPOOL_LOG_LEVEL: ${PODPOOL_LOG_LEVEL:-INFO}

services:
  request-service:
    <<: *service
    build:
      context: .
      args: [JDK_IMAGE, JRE_IMAGE, BUILD_FROM]
    command: [request-service]
    environment:
      <<: *environment
      PODPOOL_HTTP_PORT: 8005
      PODPOOL_SECRETS_DIR: /var/lib/podpool/secrets
      PODPOOL_TOKEN_FILE: /var/lib/podpool/secrets/admin-token # For client commands in this container.
    ports: ["127.0.0.1:${PODPOOL_PORT:-8005}:8005"]
    volumes:
      - secrets:/var/lib/podpool/secrets
      - allocator:/var/lib/podpool/state

  launcher-service:
    <<: *service
    command: [launcher-service]
    environment:
      <<: *environment
      PODPOOL_HTTP_PORT: 8006
      KUBECONFIG: /kube/config
    volumes: ["kubeconfig:/kube:ro"]

  reconciler-service:
    <<: *service
    command: [reconciler-service]
    environment:
      <<: *environment
      PODPOOL_HTTP_PORT: 8007
      PODPOOL_CONFIG: /etc/podpool/nodepool.yaml
      KUBECONFIG: /kube/config
      NODEPOOL_CONTEXT: default # That of k3s.
      NODEPOOL_POD_IMAGE: ${POD_IMAGE:-docker.io/library/busybox:1.37.0}
    volumes:
      - kubeconfig:/kube:ro
      # The folder, since an editor that saves by renaming would part a mounted file from its original.
      - ${PODPOOL_CONFIG_DIR:-./deploy/compose/config}:/etc/podpool:ro

  load:
    <<: *podpool
    profiles: [load]
    entrypoint: [bash, /load.sh]
    environment:
      PODPOOL_URL: http://request-service:8005
      PODPOOL_TOKEN_FILE: /var/lib/podpool/secrets/admin-token
    mem_limit: 2g
    volumes:
      - secrets:/var/lib/podpool/secrets:ro
      - ./deploy/compose/load.sh:/load.sh:ro
    depends_on:
      request-service: {condition: service_healthy}

  kafka:
    image: ${KAFKA_IMAGE:-docker.io/apache/kafka:4.4.0}
    restart: unless-stopped
    environment:
      CLUSTER_ID: cG9kcG9vbC1jb21wb3NlIQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: STACK://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: STACK://kafka:19092,HOST://127.0.0.1:${KAFKA_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: STACK:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: STACK
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports: ["127.0.0.1:${KAFKA_PORT:-9092}:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/19092"]

  k3s:
    image: ${K3S_IMAGE:-docker.io/rancher/k3s:v1.34.3-k3s1}
    restart: unless-stopped
    command:
      - server
      - --disable=traefik,servicelb,metrics-server
      - --disable-network-policy # Its controller is reported to crash when the container's address changes.
      - --tls-san=k3s
      - --write-kubeconfig=/output/config
      - --kube-apiserver-arg=enable-admission-plugins=NodeRestriction,PodNodeSelector
    hostname: k3s # The node's name, which must outlast the container, as must its password in /etc/rancher/node.
    privileged: true
    tmpfs: [/run, /var/run]
    networks: [cluster] # Apart from Kafka, which asks for no password.
    volumes:
      - k3s:/var/lib/rancher/k3s
      - k3s-node:/etc/rancher/node
      - k3s-output:/output
    healthcheck:
      <<: *healthcheck
      test: [CMD, kubectl, --kubeconfig=/output/config, get, node, k3s]

  # Runs once. A kubeconfig is for its owner's eyes, and that of k3s names the server as k3s itself sees it.
  kubeconfig:
    <<: *podpool
    restart: "no"
    user: "0"
    cap_add: [CHOWN, DAC_OVERRIDE]
    entrypoint:
      - bash
      - -ec
      - |
        umask 077
        sed "$${SERVER:+s|server: .*|server: $$SERVER|}" /source/config >/kube/config
        chown 10001 /kube/config
    environment:
      SERVER: https://k3s:6443
    volumes:
      - k3s-output:/source:ro
      - kubeconfig:/kube
    depends_on:
      k3s: {condition: service_healthy}

  prometheus:
    image: ${PROMETHEUS_IMAGE:-docker.io/prom/prometheus:v3.5.0}
    restart: unless-stopped
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - prometheus:/prometheus
      - ./deploy/compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    image: ${GRAFANA_IMAGE:-docker.io/grafana/grafana:12.3.1}
    restart: unless-stopped
    environment:
      # Anyone on this machine may look, and nobody can sign in with the default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/podpool/dashboards/pools.json
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - ./deploy/compose/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/compose/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/monitoring/dashboards:/etc/podpool/dashboards:ro
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

networks:
  cluster:

volumes:
  allocator:
  grafana:
  k3s:
  k3s-node:
  k3s-output:
  kafka:
  kubeconfig:
  prometheus:
  secrets:
