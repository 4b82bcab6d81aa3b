# Serves the jobs of one Gitea organization. docs/gitea-actions.md has the steps.
runners:
  - system: gitea
    url: https://gitea.example.com
    scope: acme
    secret-file: /etc/podpool/gitea-token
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
            image: docker.io/gitea/act_runner:latest
            cpu: 1
            memory: 2048
