{{- /* A role and its binding. The dict has "root", "service", "purpose", "rules", and "namespace" unless cluster-wide. */}}
{{- define "podpool.grant" }}
{{- $kind := ternary "Role" "ClusterRole" (hasKey . "namespace") }}
{{- $name := join "-" (list .root.Release.Namespace .root.Release.Name .purpose) }}
{{- $metadata := merge (dict "name" $name) (pick . "namespace") | toJson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ $metadata }}
rules: {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "podpool.name" . }}, namespace: {{ quote .root.Release.Namespace }}}
{{- end }}

{{- range list "request" "launcher" "reconciler" }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "podpool.metadata" (dict "root" $ "service" .) | nindent 2 }}
{{- end }}

{{- if has .Release.Namespace .Values.rbac.namespaces }}
  {{- fail "install podpool apart from its pools: a pod in its namespace could mount its secrets" }}
{{- end }}

{{- /* The rules are written once, in deploy/rbac, to which the chart's folder rbac is a link. */}}
{{- range $file := .Values.rbac.launcher }}
  {{- $role := $.Files.Get (print "rbac/" $file ".yaml") | splitList "\n---" | first | fromYaml }}
  {{- $grant := dict "root" $ "service" "launcher" "purpose" $file "rules" $role.rules }}
  {{- if not $role.rules }}
    {{- fail (printf "rbac.launcher: deploy/rbac has no role in a file named %s.yaml" $file) }}
  {{- else if eq $role.kind "ClusterRole" }}
    {{- include "podpool.grant" $grant }}
  {{- else if not (or $.Values.rbac.namespaces $.Values.kubeconfigSecret) }}
    {{- fail "set rbac.namespaces to the pools' namespaces, or rbac.launcher to the rights of another driver" }}
  {{- else }}
    {{- range uniq $.Values.rbac.namespaces }}
      {{- include "podpool.grant" (set $grant "namespace" .) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- with .Values.rbac.nodeSelectorNamespaces }}
  {{- $namespaces := dict "apiGroups" (list "") "resources" (list "namespaces") }}
  {{- $rules := list
    (merge (dict "verbs" (list "get" "patch") "resourceNames" .) $namespaces)
    (merge (dict "verbs" (list "list" "watch")) $namespaces) }}
  {{- include "podpool.grant" (dict "root" $ "service" "reconciler" "purpose" "node-selectors" "rules" $rules) }}
{{- end }}
