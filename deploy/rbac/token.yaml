# A token of podpool's account for a kubeconfig. It lasts until this secret is deleted. podpool in a pod needs none.
apiVersion: v1
kind: Secret
metadata:
  name: podpool-token
  namespace: podpool
  annotations:
    kubernetes.io/service-account.name: podpool
type: kubernetes.io/service-account-token
