{{/* Each takes a dict of "root", the chart's context, and "service", which is request, launcher or reconciler. */}}

{{- define "podpool.name" -}}
{{ .root.Release.Name }}-{{ .service }}
{{- end }}

{{- define "podpool.labels" -}}
app.kubernetes.io/name: podpool
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .service }}
{{- end }}

{{- define "podpool.metadata" -}}
name: {{ include "podpool.name" . }}
namespace: {{ .root.Release.Namespace | quote }}
labels: {{- include "podpool.labels" . | nindent 2 }}
{{- end }}

{{/* A workload's selector and pod. The dict also has "port", "env", and "volumes", which go to /etc/podpool/NAME. */}}
{{- define "podpool.pod" -}}
{{- $values := .root.Values }}
{{- $own := get $values (print .service "Service") }}
{{- $usesCluster := ne .service "request" }}
{{- $volumes := .volumes | default dict }}
{{- $env := merge (dict) $own.env (.env | default dict) (dict
  "PODPOOL_KAFKA_BOOTSTRAP_SERVERS" (required "set kafka.bootstrapServers" $values.kafka.bootstrapServers)
  "PODPOOL_TOPIC_PREFIX" $values.kafka.topicPrefix) }}
{{- with $values.kafka.secret }}
  {{- $_ := set $volumes "kafka" (dict "secret" (dict "secretName" .)) }}
  {{- $_ := set $env "PODPOOL_CLIENT_PROPERTIES" "/etc/podpool/kafka/client.properties" }}
{{- end }}
{{- if and $usesCluster $values.kubeconfigSecret }}
  {{- $_ := set $volumes "kube" (dict "secret" (dict "secretName" $values.kubeconfigSecret)) }}
  {{- $_ := set $env "KUBECONFIG" "/etc/podpool/kube/config" }}
{{- end }}
{{- $scheme := ternary "HTTPS" "HTTP" (and (not $usesCluster) (hasKey $env "PODPOOL_TLS_CERT")) -}}
selector:
  matchLabels: {{- include "podpool.labels" . | nindent 4 }}
template:
  metadata:
    labels: {{- include "podpool.labels" . | nindent 6 }}
    annotations:
      prometheus.io/scrape: "true"
      prometheus.io/port: {{ .port | quote }}
      prometheus.io/scheme: {{ lower $scheme }}
  spec:
    serviceAccountName: {{ include "podpool.name" . }}
    automountServiceAccountToken: {{ $usesCluster }}
    enableServiceLinks: false
    imagePullSecrets: {{ toJson $values.image.pullSecrets }}
    nodeSelector: {{ toJson $own.nodeSelector }}
    tolerations: {{ toJson $own.tolerations }}
    topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {{- include "podpool.labels" . | nindent 12 }}
    securityContext:
      runAsNonRoot: true
      {{- if $values.fixedUser }}
      runAsUser: 10001
      fsGroup: 10001
      {{- end }}
      seccompProfile: {type: RuntimeDefault}
    containers:
      - name: podpool
        image: {{ print $values.image.repository ":" ($values.image.tag | default .root.Chart.AppVersion) | quote }}
        imagePullPolicy: {{ $values.image.pullPolicy }}
        args: [{{ .service }}-service]
        env:
          - name: PODPOOL_INSTANCE_ID
            valueFrom:
              fieldRef: {fieldPath: metadata.name}
          {{- range $name, $value := $env }}
          - name: {{ $name | quote }}
            value: {{ $value | toString | quote }}
          {{- end }}
        ports:
          - {name: http, containerPort: {{ .port }}}
        startupProbe:
          httpGet: {path: /health, port: http, scheme: {{ $scheme }}}
          periodSeconds: 2
          timeoutSeconds: 5
          failureThreshold: 150
        readinessProbe:
          httpGet: {path: /ready, port: http, scheme: {{ $scheme }}}
          periodSeconds: 5
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /health, port: http, scheme: {{ $scheme }}}
          timeoutSeconds: 5
          failureThreshold: 6
        resources: {{ toJson $own.resources }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
          - {name: tmp, mountPath: /tmp}
          - {name: home, mountPath: /var/lib/podpool}
          {{- range $name, $_ := $volumes }}
          - {name: {{ $name }}, mountPath: /etc/podpool/{{ $name }}, readOnly: true}
          {{- end }}
          {{- range $index, $secret := keys $own.secretMounts | sortAlpha }}
          - {name: mount-{{ $index }}, mountPath: {{ get $own.secretMounts $secret | quote }}, readOnly: true}
          {{- end }}
    volumes:
      - {name: tmp, emptyDir: {}}
      - {name: home, emptyDir: {}} # The allocator's store is a cache of what is in Kafka.
      {{- range $name, $source := $volumes }}
      - {{ merge (dict "name" $name) $source | toJson }}
      {{- end }}
      {{- range $index, $secret := keys $own.secretMounts | sortAlpha }}
      - {name: mount-{{ $index }}, secret: {secretName: {{ quote $secret }}}}
      {{- end }}
{{- end }}

{{/* A StatefulSet, since a pod that comes back under its old name has its Kafka partitions back at once. */}}
{{- define "podpool.replicas" -}}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "podpool.metadata" . | nindent 2 }}
spec:
  replicas: {{ (get .root.Values (print .service "Service")).replicas }}
  serviceName: {{ include "podpool.name" . }}
  podManagementPolicy: Parallel
  {{- include "podpool.pod" . | nindent 2 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "podpool.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "podpool.labels" . | nindent 6 }}
{{- end }}
