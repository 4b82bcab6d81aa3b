# Save this as .gitlab-ci.yml. The image is the name of a podpool label.
test:
  image: debian
  script:
    - echo "running in $(hostname)"
  retry:
    max: 1
    when: runner_system_failure
