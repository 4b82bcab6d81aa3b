# Driver openshiftpods. Apply it in each pool's namespace: kubectl apply -n POOL -f openshiftpods.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podpool-launcher
rules:
  # A patch marks a warm pod with the request that it is handed to.
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, delete, get, list, patch, watch]
  # A node counts until its volumes are gone.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [delete, list, watch]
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
kind: RoleBinding
metadata:
  name: podpool-launcher
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: podpool-launcher
subjects:
  - kind: ServiceAccount
    name: podpool
    namespace: podpool
