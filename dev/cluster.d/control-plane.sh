# etcd, the API server, the controller manager and the scheduler.

# Far above the defaults, which would cap every benchmark.
client_flags=(--kubeconfig /run/cluster/inner-kubeconfig --kube-api-qps 5000 --kube-api-burst 10000
  --leader-elect=false --secure-port 0)

start_control_plane() {
  local default_node_selector=$1 port
  # On tmpfs, since the data need not outlive the cluster. Its default addresses would need localhost in /etc/hosts.
  start etcd etcd --data-dir /run/etcd --logger zap --log-level warn --listen-peer-urls http://127.0.0.1:2380 \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
    --initial-advertise-peer-urls http://127.0.0.1:2380 --initial-cluster default=http://127.0.0.1:2380
  port=$(publish_api)
  write_credentials "$port"
  cat >"$state/admission.yaml" <<YAML
apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - name: PodNodeSelector
    configuration:
      podNodeSelectorPluginConfig:
        clusterDefaultNodeSelector: "$default_node_selector"
YAML
  start_api
  # The built-in host-path provisioner makes a new folder for each claim, and deletes it with the claim.
  start controller-manager kube-controller-manager "${client_flags[@]}" --enable-hostpath-provisioner \
    --service-account-private-key-file /run/cluster/tls.key --root-ca-file /run/cluster/tls.crt \
    --flex-volume-plugin-dir /var/lib/volume-plugins --node-monitor-grace-period 10m
  start scheduler kube-scheduler "${client_flags[@]}"
  kubectl create --validate=false -f "$dev/cluster.d/storage-classes.yaml" >/dev/null
}

start_api() {
  start api kube-apiserver --etcd-servers http://127.0.0.1:2379 --secure-port 443 --advertise-address "$node_ip" \
    --service-cluster-ip-range 10.96.0.0/16 --allow-privileged --kubelet-preferred-address-types InternalIP \
    --tls-cert-file /run/cluster/tls.crt --tls-private-key-file /run/cluster/tls.key \
    --kubelet-client-certificate /run/cluster/tls.crt --kubelet-client-key /run/cluster/tls.key \
    --token-auth-file /run/cluster/tokens.csv --authorization-mode RBAC \
    --service-account-issuer https://kubernetes.default.svc --service-account-key-file /run/cluster/tls.key \
    --service-account-signing-key-file /run/cluster/tls.key \
    --enable-admission-plugins PodNodeSelector --admission-control-config-file /run/cluster/admission.yaml \
    --enable-priority-and-fairness=false --max-requests-inflight 0 --max-mutating-requests-inflight 0
  await api kubectl get --raw /readyz
}

restart_api() {
  [[ ${1-0} =~ ^[0-9]+(\.[0-9]+)?$ ]] || fail "'$1' is not a number of seconds"
  enter /run/cluster/service stop api
  sleep "${1-0}"
  start_api
}

write_credentials() {
  local port=$1 token
  enter openssl req -config /dev/null -x509 -newkey rsa:2048 -noenc -days 365 -subj /CN=podpool-dev \
    -addext basicConstraints=critical,CA:true -addext keyUsage=digitalSignature,keyEncipherment,keyCertSign \
    -addext "subjectAltName=IP:127.0.0.1,IP:$api_service_ip,DNS:localhost,DNS:kubernetes.default.svc" \
    -keyout /run/cluster/tls.key -out /run/cluster/tls.crt 2>"$state/logs/openssl.log"
  token=$(enter openssl rand -hex 24)
  echo "$token,admin,admin,system:masters" >"$state/tokens.csv"
  kubeconfig_for "$port" "$token" >"$state/kubeconfig"
  kubeconfig_for 443 "$token" >"$state/inner-kubeconfig"
}

kubeconfig_for() {
  cat <<YAML
apiVersion: v1
kind: Config
current-context: podpool-dev
contexts:
  - name: podpool-dev
    context: {cluster: podpool-dev, user: podpool-dev}
clusters:
  - name: podpool-dev
    cluster:
      server: https://127.0.0.1:$1
      certificate-authority-data: $(base64 -w 0 "$state/tls.crt")
users:
  - name: podpool-dev
    user: {token: "$2"}
YAML
}
