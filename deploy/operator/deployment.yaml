# Replace both mentions of localhost/podpool:0.2.0 with the image as your cluster pulls it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: podpool-operator
  namespace: podpool-operator
spec:
  replicas: 1
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: podpool-operator
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: podpool-operator
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: localhost/podpool:0.2.0
          args: [operator-service]
          env:
            - {name: PODPOOL_OPERATOR_PODPOOL_IMAGE, value: "localhost/podpool:0.2.0"}
            - {name: PODPOOL_OPERATOR_LEASE_NAMESPACE, value: podpool-operator}
            - {name: PODPOOL_HTTP_HOST, value: 0.0.0.0}
          ports:
            - {name: http, containerPort: 8008}
          readinessProbe:
            httpGet: {path: /ready, port: http}
          livenessProbe:
            httpGet: {path: /health, port: http}
            initialDelaySeconds: 30
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
