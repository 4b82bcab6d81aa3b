# Driver kubernetes. It makes a namespace for each node, so its rights span the cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podpool-launcher
rules:
  # A patch marks a warm node with the request that it is handed to.
  - apiGroups: [""]
    resources: [namespaces, pods]
    verbs: [create, delete, get, list, patch, watch]
  # Only events tell of a missing storage class, or of a missing secret behind a volume.
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  # Policies keep the pods of different tenants apart.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: podpool-launcher
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: podpool-launcher
subjects:
  - kind: ServiceAccount
    name: podpool
    namespace: podpool
