apiVersion: v2
name: podpool
description: Ready Kubernetes and OpenShift pods for CI systems, within capacity limits
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
