# Save this as .github/workflows/hello.yaml in a repository of the organization.
on: push
jobs:
  hello:
    runs-on: linux-small
    steps:
      - run: echo "Hello from pod $(hostname)"
        shell: sh
