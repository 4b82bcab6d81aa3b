#!/bin/sh
# Plays every program of a Zuul installation, by the name that it is called by. A server starts only if it finds its files.
serve() {
  port=$1
  shift
  for file; do [ -s "$file" ] || { echo "missing $file"; exit 1; }; done
  mkdir -p /tmp/www/health && echo ok | tee /tmp/www/index.html /tmp/www/ready /tmp/www/health/ready
  # Without its ZooKeeper, a real executor never finishes stopping.
  trap '[ -e /tmp/hang ] || exit' TERM
  httpd -f -p "$port" -h /tmp/www &
  while :; do wait; done
}
tls="/tls/client/ca.crt /tls/client/tls.crt /tls/client/tls.key"

case "${0##*/} $1" in
  "zuul-scheduler smart-reconfigure") cat /etc/zuul/tenant/main.yaml >>/tmp/reconfigured ;;
  "zuul-admin tenant-conf-check") ! grep misspelt /etc/zuul/tenant/main.yaml ;;
  "podpool doctor") [ -s "$3" ] && ! grep -s . /check/diagnosis ;;
  "zuul-scheduler "*) serve 9091 /etc/zuul/zuul.conf /etc/zuul/tenant/main.yaml /etc/zuul/connections/review/sshkey $tls ;;
  "zuul-executor "*) serve 9091 /etc/zuul/zuul.conf /etc/zuul/sshkey/sshkey /etc/zuul/connections/review/sshkey /certs/ca.crt $tls ;;
  "zuul-merger "*) serve 9000 /etc/zuul/zuul.conf /etc/zuul/connections/review/sshkey $tls ;;
  "zkServer.sh "*) serve 2281 "$2" /data/myid /keystore/server.pem /tls/server/ca.crt ;;
  "standalone "*) serve "$PODPOOL_HTTP_PORT" "$2" "$PODPOOL_SECURE_CONFIG" "$KUBECONFIG" $tls ;;
  "openssl "*) echo "Mode: follower" ;;
  "nodepool list") [ -e /tmp/finished ] && echo "| 0000000002 | cloud | this-cluster |" || echo "| 0000000001 | this-cluster | debian |" ;;
  # For the watchdog, ZooKeeper has been gone for long enough at once.
  "python3 -c") [ -e /tmp/hang ] ;;
  # The image's default command.
  "sleep 2147483647")
    case $HOSTNAME in
      zuul-web-*) serve 9000 /etc/zuul/zuul.conf /etc/zuul/connections/review/sshkey $tls ;;
      zuul-fingergw-*) serve 9079 /etc/zuul/zuul.conf $tls ;;
      zuul-registry-*) serve 9000 /conf/registry.yaml /tls/tls.crt /tls/tls.key ;;
      nodepool-launcher-*) serve 8005 /etc/nodepool/nodepool.yaml "$KUBECONFIG" $tls ;;
      *) serve 3306 ;;
    esac
    ;;
  *) exec /bin/sleep "$@" ;;
esac
