# The namespaces and cgroups that hold a cluster. Ending their first process ends every other, and every mount.
# Inside, the state folder is /run/cluster and the tools are under /run/tools.

node_ip=10.87.0.1
api_service_ip=10.96.0.1

sandbox_runs() {
  [[ -s $state/init.pid && /proc/$(<"$state/init.pid")/root/run/cluster -ef $state ]]
}

create_sandbox() {
  chmod 700 "$state"
  mkdir "$state"/{logs,pids,tmp,var-lib,var-log}
  local kubernetes containerd busybox
  { read -r kubernetes && read -r containerd && read -r busybox; } < <("$dev/tools" kubernetes containerd busybox)
  ln -s "/run/tools/${containerd##*/}/usr/lib/cni" "$state/cni-plugins"
  cp "$(find "$busybox" -type f -path '*/bin/busybox')" "$state/busybox"
  local path=$kubernetes/bin:$containerd/usr/bin:$containerd/usr/sbin:/usr/sbin:/usr/bin:/sbin:/bin
  echo "${path//"$cache"//run}" >"$state/path"
  create_cgroups
  cp "$dev"/cluster.d/{init.sh,service} "$state"
  # Only the first process joins the cgroups, so that with cgroup v2 it can leave their top level empty.
  state=$state tools=$cache/tools setsid unshare --pid --fork --mount --net --uts --ipc \
    bash -ec "$(declare -f join_cgroups)"'; join_cgroups; exec unshare --cgroup bash "$state/init.sh"' \
    </dev/null &>"$state/logs/init.log" 9<&- &
  await init test -e "$state/init.done"
  enter /run/cluster/busybox ip link set lo up
  enter /run/cluster/busybox ip address add "$node_ip/32" dev lo
  enter /run/cluster/busybox ip address add "$api_service_ip/32" dev lo
}

# Leaves the state folder empty.
remove_sandbox() {
  if sandbox_runs; then kill -KILL "$(<"$state/init.pid")"; fi
  if [[ -e $state/cgroups ]]; then await init remove_cgroups; fi
  find "$state" -mindepth 1 -delete
}

create_cgroups() {
  local suffix mount_point options controllers own folder
  suffix=$(cksum <<<"$state" | cut -d' ' -f1)
  if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
    # With cgroup v2, only a cgroup without processes, or the root, can hand controllers down. systemd leaves
    # those that no unit needs switched off there, such as cpu, without which no container starts.
    sed -E 's/[a-z_]+/+&/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control
    echo "/sys/fs/cgroup/podpool-$name-$suffix"
  else
    # With v1 the cluster stays below its caller, and so within the caller's limits.
    while IFS=: read -r _ controllers own; do
      findmnt --list --noheadings --output TARGET,FS-OPTIONS \
        --types "$([[ $controllers ]] && echo cgroup || echo cgroup2)" | while read -r mount_point options; do
        if [[ -z $controllers || ,$options, == *,$controllers,* ]]; then
          echo "$mount_point${own%/}/podpool-$name-$suffix"
        fi
      done
    done </proc/self/cgroup
  fi >"$state/cgroups"
  while read -r folder; do
    mkdir -p "$folder"
    if [[ -e $folder/tasks && -e $folder/cpuset.cpus ]]; then
      cat "$folder/../cpuset.cpus" >"$folder/cpuset.cpus"
      cat "$folder/../cpuset.mems" >"$folder/cpuset.mems"
    fi
    # By default the whole cluster would get the CPU share of one busy thread.
    if [[ -e $folder/cpu.shares ]]; then echo 10240 >"$folder/cpu.shares"; fi
  done <"$state/cgroups"
}

join_cgroups() {
  local folder
  while read -r folder; do
    if [[ -d $folder/services ]]; then folder+=/services; fi
    echo "$BASHPID" >"$folder/cgroup.procs"
  done <"$state/cgroups"
}

remove_cgroups() {
  local folder
  while read -r folder; do
    [[ ! -d $folder ]] || find "$folder" -depth -type d -delete || return
  done <"$state/cgroups"
}

# within 'NSENTER OPTIONS' COMMAND...
within() (
  read -ra namespaces <<<"$1"
  shift
  join_cgroups
  exec nsenter --target "$(<"$state/init.pid")" "${namespaces[@]}" \
    env -i "PATH=$(<"$state/path")" "NODE_IP=$node_ip" "$@" 9<&-
)

enter() {
  within '--pid --mount --net --uts --ipc --cgroup' "$@"
}

# start NAME COMMAND...
start() {
  enter /run/cluster/service start "$@"
}

# Relays a free port of the host's loopback to the API server, and prints that port.
publish_api() {
  echo 'exec nsenter --net=/proc/1/ns/net socat -b 65536 -t 0 FD:0 TCP:127.0.0.1:443,nodelay' >"$state/relay"
  within '--pid --mount' /run/cluster/service start relay socat -d -d \
    TCP-LISTEN:0,bind=127.0.0.1,fork,nodelay,backlog=1024 'EXEC:sh /run/cluster/relay,nofork'
  await relay grep 'listening on' "$state/logs/relay.log"
  sed -n '/listening on/ { s/.*://p; q }' "$state/logs/relay.log"
}
