# For driver openshiftpods, if a warm label reads secrets or config maps: its warm nodes are then replaced when one changes.
# The launcher asks only for metadata, but RBAC has no such right. Add resourceNames to narrow it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podpool-inputs
rules:
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: podpool-inputs
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: podpool-inputs
subjects:
  - kind: ServiceAccount
    name: podpool
    namespace: podpool
