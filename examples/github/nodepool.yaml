# Serves the jobs of one GitHub organization. docs/github-actions.md has the steps.
runners:
  - system: github
    scope: acme
    secret-file: /etc/podpool/github-token
    tenant: acme
    labels: [linux-small]

labels:
  - name: linux-small
    min-ready: 2

providers:
  - name: cluster
    driver: openshiftpods
    context: podpool
    pools:
      - name: ci
        max-pods: 20
        labels:
          - name: linux-small
            image: ghcr.io/actions/actions-runner:latest
            image-pull: Always
            cpu: 1
            memory: 2048
