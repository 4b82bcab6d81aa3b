#!/bin/sh
# Plays every program of a Zuul installation, by the name that it is called by. A server starts only if it finds its files.
serve() {
  port=$1
  shift
  for file; do [ -s "$file" ] || { echo "missing $file"; exit 1; }; done
  mkdir -p /tmp/www && echo ok >/tmp/www/index.html && echo ok >/tmp/www/ready
  trap exit TERM
  httpd -f -p "$port" -h /tmp/www &
  wait
}
tls="/tls/client/ca.crt /tls/client/tls.crt /tls/client/tls.key"

case "${0##*/} $1" in
  "zuul-scheduler smart-reconfigure") cat /etc/zuul/tenant/main.yaml >>/tmp/reconfigured ;;
  "zuul-scheduler "*) serve 9000 /etc/zuul/zuul.conf /etc/zuul/tenant/main.yaml /etc/zuul/connections/review/sshkey $tls ;;
  "zuul-executor "*) serve 7900 /etc/zuul/zuul.conf /etc/zuul/sshkey/sshkey /etc/zuul/connections/review/sshkey /certs/ca.crt $tls ;;
  "zuul-merger "*) serve 9000 /etc/zuul/zuul.conf /etc/zuul/connections/review/sshkey $tls ;;
  "zkServer.sh "*) serve 2281 "$2" /data/myid /keystore/server.pem /tls/server/ca.crt ;;
  "standalone "*) serve "$PODPOOL_HTTP_PORT" "$2" "$PODPOOL_SECURE_CONFIG" "$KUBECONFIG" $tls ;;
  "openssl "*) echo "Mode: follower" ;;
  "nodepool list") [ -e /tmp/finished ] && echo "| 0000000002 | cloud | this-cluster |" || echo "| 0000000001 | this-cluster | debian |" ;;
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
