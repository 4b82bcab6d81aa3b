# Save this as .gitea/workflows/hello.yaml in a repository of the organization.
on: push
jobs:
  hello:
    runs-on: linux-small
    steps:
      - run: echo "Hello from pod $(hostname)"
        shell: sh
