#!/bin/sh
# Stands in for GitHub's run.sh: it takes one job from the GitHubStandIn at $STAND_IN_URL, and runs it.
if [ "$(id -u)" = 0 ] && [ -z "$RUNNER_ALLOW_RUNASROOT" ]; then
  echo "Must not run interactively with sudo" >&2
  exit 1
fi
runner=$STAND_IN_URL/runner/${ACTIONS_RUNNER_INPUT_JITCONFIG:?}
# The real one also ends with 0 when it has been removed.
script=$(wget -q -O - "$runner") || exit 0
sh -c "$script" && result=succeeded || result=failed
wget -q -O - "$runner/$result"
