image:
  repository: localhost/podpool # Build the Dockerfile, and push it where the cluster can pull from.
  tag: "" # The chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

kafka:
  bootstrapServers: "" # Required.
  topicPrefix: podpool.
  # A Secret with client.properties, for TLS and SASL. Its other files are in /etc/podpool/kafka too.
  secret: ""

# The text of nodepool.yaml: --set-file config=nodepool.yaml. If it is empty, publish one with podpool config-apply.
config: ""

# A Secret whose key "config" is a kubeconfig, for pools in other clusters. Without it every context is this cluster.
kubeconfigSecret: ""

# A Secret with admin-token and sealing-key. Without it the chart makes one, and keeps it across upgrades.
# Set it if you apply the output of helm template, which would hold new secrets each time.
existingSecret: ""
# A Secret whose key "tokens" has lines of "TOKEN admin" and "TOKEN tenant NAME".
tokensSecret: ""

rbac:
  # The launcher's rights in this cluster, by the names of files in deploy/rbac. Add cordons if labels have min-ready.
  launcher: [openshiftpods, openshiftpods-credentials]
  # The pools' namespaces, in which it gets the openshiftpods rights. They must exist.
  namespaces: []
  # The namespaces whose node selector the reconciler keeps. They must exist.
  nodeSelectorNamespaces: []

# False on OpenShift, which picks the user id.
fixedUser: true

requestService:
  replicas: 2 # One decides, and another keeps a copy of its state. All serve HTTP.
  serviceType: ClusterIP
  env: {} # More settings, as NAME: value.
  secretMounts: {} # Secret name: folder. For ZooKeeper's and HTTPS's certificates, and the secrets of runners.
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []

launcherService:
  replicas: 2 # Up to 4 share the work.
  env: {}
  secretMounts: {}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 768Mi}
  nodeSelector: {}
  tolerations: []

reconcilerService:
  env: {}
  secretMounts: {}
  resources:
    requests: {cpu: 50m, memory: 256Mi}
    limits: {memory: 512Mi}
  nodeSelector: {}
  tolerations: []
