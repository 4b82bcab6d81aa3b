# Runs on the node of a dev/cluster, and starts a Docker engine in that cluster's namespaces and cgroups.
# The argument is the name of the folder that dev/tools has for docker.
set -euo pipefail

tools=/run/tools/$1
mkdir /run/docker-bin
ln -s "$tools/usr/sbin/xtables-legacy-multi" /run/docker-bin/iptables
export PATH=/run/docker-bin:$tools/usr/sbin:$tools/usr/bin:$PATH
LD_LIBRARY_PATH=$(echo "$tools"/usr/lib/*-linux-gnu)
export LD_LIBRARY_PATH XTABLES_LIBDIR=$LD_LIBRARY_PATH/xtables

# By default the key would go to the host's /etc/docker.
echo '{"deprecated-key-path": "/run/docker-key.json"}' >/run/docker.json
/run/cluster/service start docker dockerd --config-file /run/docker.json --host unix:///run/cluster/docker.sock \
  --containerd /run/containerd/containerd.sock --oom-score-adjust 0 --log-level warn
timeout 120 sh -c 'until docker --host unix:///run/cluster/docker.sock version >/dev/null 2>&1; do sleep 0.2; done' || {
  tail /run/cluster/logs/docker.log >&2
  exit 1
}
