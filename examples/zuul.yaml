# A small Zuul in the namespace zuul, whose jobs run in pods in the namespace zuul-jobs.
# Apply it with: kubectl apply -f examples/zuul.yaml. docs/operator.md describes every field, and a first job.
apiVersion: v1
kind: Namespace
metadata:
  name: zuul
---
apiVersion: v1
kind: Namespace
metadata:
  name: zuul-jobs
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: podpool
  namespace: zuul
---
# podpool makes the jobs' pods and their credentials there, and has no rights anywhere else.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: podpool
  namespace: zuul-jobs
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
subjects:
  - {kind: ServiceAccount, name: podpool, namespace: zuul}
---
apiVersion: v1
kind: Secret
metadata:
  name: tenants
  namespace: zuul
stringData:
  # Pipelines and a base job come from a config project of yours: add it under config-projects.
  main.yaml: |
    - tenant:
        name: example
        source:
          opendev:
            untrusted-projects:
              - zuul/zuul-jobs
---
apiVersion: v1
kind: Secret
metadata:
  name: nodepool
  namespace: zuul
stringData:
  nodepool.yaml: |
    providers:
      - name: this-cluster
        driver: openshiftpods
        context: in-cluster # Without a kubeconfig in externalConfig.kubernetes, podpool uses its pod's account.
        pools:
          - name: zuul-jobs
            max-servers: 10
            labels:
              - name: debian
                image: docker.io/library/python:3.12
---
apiVersion: operator.zuul-ci.org/v1alpha2
kind: Zuul
metadata:
  name: zuul
  namespace: zuul
spec:
  zuulImageVersion: "13.1"
  database:
    allowUnsafeConfig: true # One MariaDB, unless Percona's operator is installed.
    storageClassName: "" # Empty means the cluster's default class.
  zookeeper:
    storageClassName: ""
  scheduler:
    storageClassName: ""
    config:
      secretName: tenants
  launcher:
    serviceAccountName: podpool
    config:
      secretName: nodepool
  web:
    root: http://localhost:9000/ # For kubectl -n zuul port-forward service/zuul-web 9000.
  connections:
    opendev:
      driver: git
      baseurl: https://opendev.org
