# The operator's account. Its rights over Zuul's namespaces are not bound here: apply all-namespaces.yaml, or bind
# the ClusterRole podpool-operator in each namespace of PODPOOL_OPERATOR_NAMESPACES.
apiVersion: v1
kind: Namespace
metadata:
  name: podpool-operator
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: podpool-operator
  namespace: podpool-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podpool-operator
rules:
  - apiGroups: [operator.zuul-ci.org]
    resources: [zuuls]
    verbs: [list, watch]
  - apiGroups: [operator.zuul-ci.org]
    resources: [zuuls/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [secrets, configmaps, services]
    verbs: [list, watch, create, update, delete]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [list, watch, create, update, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch, create, update, delete]
  # It can grow a claim, and cannot delete one.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [list, watch, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch, create]
  # It reports pods that cannot start, and replaces those that block a rollout.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: [cert-manager.io]
    resources: [issuers, certificates]
    verbs: [list, watch, create, update]
  - apiGroups: [pxc.percona.com]
    resources: [perconaxtradbclusters]
    verbs: [list, watch, create]
---
# To see which storage classes and which other operators the cluster has.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podpool-operator-discovery
rules:
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [issuers.cert-manager.io, certificates.cert-manager.io, perconaxtradbclusters.pxc.percona.com]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: podpool-operator-discovery
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: podpool-operator-discovery}
subjects:
  - {kind: ServiceAccount, name: podpool-operator, namespace: podpool-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podpool-operator-election
  namespace: podpool-operator
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [podpool-operator]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: podpool-operator-election
  namespace: podpool-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: podpool-operator-election}
subjects:
  - {kind: ServiceAccount, name: podpool-operator, namespace: podpool-operator}
