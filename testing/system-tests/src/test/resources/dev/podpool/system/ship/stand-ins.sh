# Makes the images localhost/stand-in/{jre,kafka,prometheus} from this machine's programs, with the users, paths and
# entry points of the public ones. Arguments: a Java home, and a release archive for its Kafka jars.
set -euo pipefail

java_home=$1 archive=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# with_libraries ROOT FILE...: copies what the files are linked against.
with_libraries() {
  local root=$1
  shift
  mkdir -p "$root"/{bin,etc,tmp,usr/bin}
  chmod 1777 "$root/tmp"
  ldd "$@" | grep -Eo '\s/(usr/)?lib[^ ]* \(' | tr -d ' \t(' | grep -v /jvm/ | sort -u | xargs cp -L --parents -t "$root"
  cp "$(command -v busybox)" "$root/bin"
  busybox --list | grep -vx busybox | busybox xargs -I{} busybox ln -s busybox "$root/bin/{}"
  ln -s /bin/busybox "$root/usr/bin/env"
  printf '%s\n' root:x:0:0::/root:/bin/sh appuser:x:1000:1000::/:/bin/sh nobody:x:65534:65534::/:/bin/sh >"$root/etc/passwd"
}

with_libraries jre /bin/bash "$java_home"/bin/java "$java_home"/lib/{server/libjvm,libnet,libnio,libzip}.so
cp /bin/bash jre/bin
# Native code in jars was linked when these were libraries of their own.
cp -L --parents /lib/*-linux-gnu/lib{dl,rt,pthread,stdc++,gcc_s}.so.? jre
mkdir -p jre/opt/java/bin
(cd "$java_home" && find -L bin/java conf lib release -type f ! -name '*.zip' ! -name ct.sym ! -name '*_nocoops*' |
  xargs cp -L --parents -t "$work/jre/opt/java")

with_libraries prometheus "$(command -v prometheus)"
cp "$(command -v prometheus)" prometheus/bin
install -d -o 65534 prometheus/prometheus
tar -C prometheus -c . | docker import -c 'USER nobody' -c 'ENV PATH=/bin' -c 'ENTRYPOINT ["/bin/prometheus"]' \
  -c 'CMD ["--config.file=/etc/prometheus/prometheus.yml", "--storage.tsdb.path=/prometheus"]' - localhost/stand-in/prometheus

# Like the public image, it has Kafka's own wrapper turn KAFKA_* variables into settings, and format the data folder.
mkdir -p jre/opt/kafka/libs
tar -xf "$archive" -C jre/opt/kafka/libs --strip-components 2 --wildcards '*/lib/*.jar' \
  --exclude 'rocksdb*' --exclude 'micronaut*' --exclude 'kubernetes*'
install -d -o 1000 jre/opt/kafka/config jre/var/lib/kafka/data
cat >jre/opt/kafka/run <<'RUN'
java=(java -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp '/opt/kafka/libs/*'
  -Dlogback.configurationFile=dev/podpool/runtime/logback.xml)
"${java[@]}" kafka.docker.KafkaDockerWrapper setup --default-configs-dir /tmp --mounted-configs-dir /tmp \
  --final-configs-dir /opt/kafka/config || [[ -e $KAFKA_LOG_DIRS/meta.properties ]] || exit
exec "${java[@]}" kafka.Kafka /opt/kafka/config/server.properties
RUN
path='ENV PATH=/opt/java/bin:/bin'
tar -C jre -c . | docker import -c "$path" -c 'USER appuser' -c 'CMD ["bash", "/opt/kafka/run"]' - localhost/stand-in/kafka
tar -C jre --exclude kafka -c . | docker import -c "$path" - localhost/stand-in/jre
