# In outline, what the existing operator leaves behind for a Zuul named "zuul". OWNER is that Zuul's UID.
apiVersion: v1
kind: Secret
metadata: {name: zuul-keystore}
stringData: {password: oldKeystorePassword}
---
apiVersion: v1
kind: Secret
metadata: {name: zuul-db}
stringData: {dburi: "mysql+pymysql://zuul:oldDatabasePassword@db-cluster-haproxy/zuul"}
---
apiVersion: pxc.percona.com/v1
kind: PerconaXtraDBCluster
metadata:
  name: db-cluster
  ownerReferences: [{apiVersion: operator.zuul-ci.org/v1alpha2, kind: Zuul, name: zuul, uid: OWNER, controller: true}]
spec: {crVersion: 1.11.0}
status: {state: ready}
---
apiVersion: v1
kind: Service
metadata:
  name: zuul-fingergw
  ownerReferences: [{apiVersion: operator.zuul-ci.org/v1alpha2, kind: Zuul, name: zuul, uid: OWNER, controller: true}]
spec:
  type: NodePort
  ports: [{name: zuul-fingergw, port: 9079, targetPort: zuul-web}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: zuul-scheduler
  ownerReferences: [{apiVersion: operator.zuul-ci.org/v1alpha2, kind: Zuul, name: zuul, uid: OWNER, controller: true}]
spec:
  serviceName: zuul-scheduler
  selector:
    matchLabels: &scheduler
      app.kubernetes.io/name: zuul
      app.kubernetes.io/instance: zuul
      app.kubernetes.io/part-of: zuul
      app.kubernetes.io/component: zuul-scheduler
  template:
    metadata: {labels: *scheduler, annotations: {zuulConfSha: None}}
    spec:
      containers: [{name: scheduler, image: localhost/old:1}]
  volumeClaimTemplates:
    - metadata: {name: zuul-scheduler}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 80Gi}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: zookeeper
  ownerReferences: [{apiVersion: operator.zuul-ci.org/v1alpha2, kind: Zuul, name: zuul, uid: OWNER, controller: true}]
spec:
  serviceName: zookeeper-headless
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: &zookeeper {app: zookeeper, release: zookeeper, component: server}
  template:
    metadata: {labels: *zookeeper}
    spec:
      containers: [{name: zookeeper, image: localhost/old:1, livenessProbe: {exec: {command: [sh, /config-scripts/ok]}}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
---
# Of a provider that has since left nodepool.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nodepool-launcher-gone
  labels: &launcher
    app.kubernetes.io/name: nodepool
    app.kubernetes.io/instance: zuul
    app.kubernetes.io/part-of: zuul
    app.kubernetes.io/component: nodepool-launcher
    operator.zuul-ci.org/nodepool-provider: gone
spec:
  selector: {matchLabels: *launcher}
  template:
    metadata: {labels: *launcher}
    spec:
      containers: [{name: launcher, image: localhost/old:1}]
