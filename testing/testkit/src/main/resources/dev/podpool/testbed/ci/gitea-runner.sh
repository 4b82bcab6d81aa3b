#!/bin/sh
# Stands in for the polling loop of Gitea's runner, which no registry has: it fetches one task, and the real act runs it.
# Unlike the real one it never notices a cancellation, so only podpool can end a cancelled job.
[ "$1 $2" = "daemon --config" ] && grep -q '^  shutdown_timeout: [1-9]' "$3" || exit 2
field() { sed -n "s/.*\"$1\": *\[\{0,1\}\"\([^\"]*\)\".*/\1/p"; }
file=$(sed -n 's/^  file: //p' "$3")
address=$(field address <"$file") uuid=$(field uuid <"$file") token=$(field token <"$file") label=$(field labels <"$file")
call() {
  wget -q -O - --header 'Content-Type: application/json' --header "x-runner-uuid: $uuid" --header "x-runner-token: $token" \
    --post-data "$2" "$address/api/actions/runner.v1.RunnerService/$1"
}

trap 'stopping=1' TERM
until task=$(call FetchTask '{}' | grep workflowPayload); do
  sleep 0.3
  [ -z "$stopping" ] || exit 0
done
id=$(echo "$task" | sed 's/^{"task": *{"id": *"\([0-9]*\)".*/\1/')
mkdir job && cd job && echo "$task" | field workflowPayload | base64 -d >workflow.yaml
ACT_DISABLE_VERSION_CHECK=1 act -W workflow.yaml -P "${label%:host}=-self-hosted" --no-cache-server >../log 2>&1 &&
  result=RESULT_SUCCESS || result=RESULT_FAILURE

now=$(date -u +%Y-%m-%dT%H:%M:%SZ)
rows=$(tr -cd '\n -~' <../log | sed "s/[\\\"]/\\\\&/g; s/.*/{\"time\": \"$now\", \"content\": \"&\"},/" | tr -d '\n')
until call UpdateLog "{\"taskId\": \"$id\", \"rows\": [${rows%,}], \"noMore\": true}" >/dev/null; do sleep 1; done
until call UpdateTask "{\"state\": {\"id\": \"$id\", \"result\": \"$result\", \"stoppedAt\": \"$now\"}}" >/dev/null; do sleep 1; done
