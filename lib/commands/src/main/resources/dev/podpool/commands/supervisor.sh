# The pod's half of a command. PodScript sends these functions, and a call of one of them, to /bin/sh on its standard
# input, so nothing is installed and no value is part of a URL. All of a command's state is in one folder:
#
#   0.N 1.N 2.N   segments of standard input, output and error; N is the offset of a segment's first byte
#   S.ack         the offset up to which stream S has reached its reader; earlier segments are removed
#   S.room, bell  named pipes that wake the copier of stream S, and the follower
#   NAME.pid      the id and start time of a process; NAME.done says that it finished its work
#   exit          the exit code, then "timeout" or "memory LIMIT" if that was the cause
#
# The command inherits this shell's exported variables, so code that runs before it sets only podpool_* variables.

find_folder() {
  for podpool_dir in /var/tmp /tmp /dev/shm; do
    podpool_dir=$podpool_dir/.podpool-$podpool_id
    [ ! -d "$podpool_dir" ] || return 0
  done
  return 1
}

# Fails if the command was started before. Kubernetes gives every pod a /dev/shm that any user can write to.
make_folder() {
  ! find_folder || return 1
  for podpool_dir in /var/tmp /tmp /dev/shm; do
    [ -w "$podpool_dir" ] || continue
    podpool_dir=$podpool_dir/.podpool-$podpool_id
    ! mkdir -m 700 "$podpool_dir" 2>/dev/null || return 0
    [ ! -d "$podpool_dir" ] || return 1
  done
  answer "refused none of /var/tmp, /tmp and /dev/shm can be written to"
}

enter_folder() {
  find_folder && cd "$podpool_dir" || answer unknown
  # GNU ls would scale the sizes by these.
  unset BLOCK_SIZE LS_BLOCK_SIZE
  # The window is how far a stream may run ahead of its reader. What lies in /dev/shm counts as the pod's memory.
  case $podpool_dir in
    /dev/shm/*) window=4194304 most_reads=16 ;;
    *) window=16777216 most_reads=64 ;;
  esac
}

answer() {
  echo "$*"
  exit
}

ring() {
  echo 1<>"$podpool_dir/$1"
}

measure() {
  size=0
  [ ! -s "$1" ] || { set -- $(ls -ln "$1") && size=$5; }
  [ -n "$size" ]
}

# Sets now, in hundredths of a second.
clock() {
  read -r now rest </proc/uptime
  now=$((${now%.*} * 100 + 1${now#*.} - 100))
}

# note NAME PID
note() {
  read -r podpool_stat <"/proc/$2/stat"
  set -- "$1" ${podpool_stat##*) }
  echo "${podpool_stat%% *} ${21}" >"$podpool_dir/$1.pid"
}

# Whether the process NAME still runs or has finished its work.
sound() {
  if { read -r pid born <"$podpool_dir/$1.pid" && read -r stat <"/proc/$pid/stat"; } 2>/dev/null; then
    set -- "$1" ${stat##*) }
    [ "$2" = Z ] || [ "${21}" != "$born" ] || return 0
  fi
  [ -e "$podpool_dir/$1.done" ]
}

# signal NAME PID: signals a process, its descendants, its session, and those that an earlier call found.
signal() {
  name=$1 leader=${2:?} family=${family:-" $2 "} before=
  while [ "$family" != "$before" ]; do
    before=$family
    for file in /proc/[0-9]*/stat; do
      read -r stat <"$file" || continue
      set -- ${stat##*) }
      case $family in
        *" ${stat%% *} "*) ;;
        *" $2 "*) family="$family${stat%% *} " ;;
        *) [ "$4" != "$leader" ] || family="$family${stat%% *} " ;;
      esac
    done
  done
  kill -s "$name" $family
} 2>/dev/null

pause() {
  clock
  set -- $((now + $1 * 100))
  # A job that tidies up may kill the sleep.
  while [ "$now" -lt "$1" ]; do
    sleep $((($1 - now + 99) / 100))
    clock
  done
}

# interrupt SIGNAL [GRACE]
interrupt() {
  [ ! -s exit ] && sound command || return 0
  target=$pid
  signal "$1" "$target"
  [ -z "$2" ] || { pause "$2" && signal KILL "$target"; } </dev/null >/dev/null 2>&1 &
}

# Copies output stream $1 into segments. Each read costs two processes, so quick output is read in batches. The
# follower is not rung in the middle of a batch, and S.batch tells it so.
copy_output() {
  exec <"$1.pipe" 3<>"$1.room"
  start=0 size=0 reads=1
  until [ -e forgotten ]; do
    read -r acked <"$1.ack"
    if [ $((start + size - ${acked:-0})) -ge "$window" ]; then
      read -r rest <&3
      continue
    fi
    clock
    began=$now before=$size
    dd bs=65536 count=$reads >>"$1.$start" && measure "$1.$start" || break
    if [ "$size" = "$before" ]; then
      : >"$1.done"
      return
    fi
    clock
    if [ $((now - began)) -le $((reads / 2)) ] || [ $((size - before)) -ge $((reads * 8192)) ]; then
      [ $reads -ge "$most_reads" ] || reads=$((reads * 4))
      echo >"$1.batch"
    else
      reads=1
      : >"$1.batch"
    fi
    if [ "$size" -ge 1048576 ]; then
      start=$((start + size)) size=0
      : >"$1.$start"
    fi
    ring bell
  done
  rm -f "$1.pid"
  ring bell
  # What the command left in the background must not die of a closed pipe.
  exec cat
}

copy_input() {
  exec >0.pipe 3<>0.room
  at=0
  until [ -s exit ]; do
    if [ -s "0.$at" ]; then
      measure "0.$at" || return
      cat "0.$at" || { [ $? = 141 ] && break || return; }
      rm -f "0.$at"
      at=$((at + size))
      echo $at >0.ack
    elif read -r end <0.end && [ "$end" = $at ]; then
      break
    else
      read -r rest <&3
    fi
  done
  : >0.done
}

time_out() {
  pause "$1"
  : >timed-out
  interrupt TERM "$2"
}

# helper NAME FUNCTION ARGUMENT...: runs in the background, deaf to a job that signals every process.
helper() {
  (
    trap '' HUP INT QUIT TERM USR1 USR2
    shift
    enter_folder
    "$@"
  ) &
  note "$1" $!
}

# Sets podpool_kills to the number of processes that the container has lost to the out-of-memory killer.
count_memory_kills() {
  podpool_kills=0
  for podpool_file in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
    [ -r $podpool_file ] || continue
    while read -r podpool_key podpool_value; do
      [ "$podpool_key" != oom_kill ] || podpool_kills=$podpool_value
    done <$podpool_file
  done
}

# supervise INPUT TIMEOUT GRACE. PodScript defines launch, which becomes the command.
supervise() {
  trap : HUP INT QUIT TERM USR1 USR2
  read -r podpool_stat </proc/self/stat
  set -- "$1" "$2" "$3" ${podpool_stat##*) }
  podpool_parent=$5
  note supervisor self
  helper 1 copy_output 1
  helper 2 copy_output 2
  exec 3>"$podpool_dir/1.pipe" 4>"$podpool_dir/2.pipe"
  [ -z "$1" ] || { helper 0 copy_input 3>&- 4>&- && exec <"$podpool_dir/0.pipe"; }
  [ -z "$2" ] || helper timer time_out "$2" "$3" 3>&- 4>&-
  count_memory_kills
  podpool_earlier_kills=$podpool_kills
  (
    note command self
    # This detaches the supervisor. An & would too, but the command could then never trap SIGINT.
    kill -s KILL "$podpool_parent"
    exec >&3 2>&4 3>&- 4>&-
    launch $(command -v setsid)
  )
  code=$? cause=
  exec </dev/null
  cd "$podpool_dir" || exit
  count_memory_kills
  if [ -e timed-out ]; then
    cause=timeout
  elif [ $code != 0 ] && [ "$podpool_kills" != "$podpool_earlier_kills" ]; then
    read -r limit </sys/fs/cgroup/memory.max || read -r limit </sys/fs/cgroup/memory/memory.limit_in_bytes
    cause="memory $limit"
  fi
  # A command whose input was cut short has not done what it was asked.
  { [ -z "$1" ] || sound 0; } && echo "$code $cause" >exit || { rm -f supervisor.pid; ring bell; exit; }
  # Background processes may keep the pipes open, so a mark shows where the command's own output ends.
  printf '\0podpool-end:%s\0' "$podpool_id" >&3
  printf '\0podpool-end:%s\0' "$podpool_id" >&4
  : >supervisor.done
  ring bell
  [ -z "$1" ] || ring 0.room
  [ -z "$2" ] || [ -e timed-out ] || { sound timer && signal KILL "$pid"; }
}

# start INPUT TIMEOUT GRACE, where INPUT is empty, "open", or "given" by the function given_input.
start() {
  make_folder || return 0
  (
    cd "$podpool_dir" && mkfifo bell 0.pipe 1.pipe 2.pipe 0.room 1.room 2.room && : >1.0 && : >2.0 &&
      for file in 0.ack 1.ack 2.ack; do echo 0 >$file || exit; done &&
      case $1 in
        open) echo 0 >0.received ;;
        given) given_input >0.0 && measure 0.0 && echo "$size" >0.end ;;
      esac
  ) || {
    rm -rf "$podpool_dir"
    answer "refused its files cannot be made in ${podpool_dir%/*}"
  }
  # The shell would report the parent that the supervisor kills.
  exec 7>&2 2>/dev/null
  ( (supervise "$@"); : ) </dev/null >/dev/null 7>&-
  exec 2>&7 7>&-
  podpool_first=true
}

# Sets start to that of the segment of stream $1 that has offset $2, or to -1.
find_segment() {
  start=-1
  for file in "$1".[0-9]*; do
    [ ! -e "$file" ] || [ "${file#*.}" -gt "$2" ] || [ "${file#*.}" -lt $start ] || start=${file#*.}
  done
}

# acknowledge STREAM OFFSET
acknowledge() {
  read -r acked <"$1.ack"
  [ "$2" -gt "${acked:-0}" ] || return 0
  echo "$2" >"$1.ack"
  find_segment "$1" "$2"
  old=
  for file in "$1".[0-9]*; do
    [ "${file#*.}" -ge $start ] || old="$old $file"
  done
  rm -f $old
  ring "$1.room"
}

# Opens stream $1 at offset $2, or at the first unread byte if that is -1. Sets start and at.
open_stream() {
  at=$2
  [ "$at" != -1 ] || read -r at <"$1.ack"
  find_segment "$1" "$at"
  [ $start != -1 ] || answer "refused the output before this offset is no longer kept"
  measure "$1.$start" && [ $((start + size)) -ge "$at" ] || answer "refused the offset is past the end of the output"
  eval "exec $(($1 + 2))<$1.$start"
  [ "$at" = $start ] || dd bs=$((at - start)) count=1 <&$(($1 + 2)) >/dev/null 2>&1 || exit
  acknowledge "$1" "$at"
}

# send STREAM START AT: sends all that is new, and sets start and at.
send() {
  start=$2 at=$3
  while :; do
    if [ "$at" != "$start" ] && [ -e "$1.$at" ]; then
      start=$at
      eval "exec $(($1 + 2))<$1.$start"
    fi
    measure "$1.$start" || exit
    # This comes after the measuring, so that the reader hears of the end before it gets any byte of the mark.
    [ -n "$ended" ] || { [ -s exit ] && read -r ended <exit && echo "exit $ended"; }
    [ $((start + size)) -gt "$at" ] || return 0
    echo "$1 $((start + size - at))"
    dd bs=$((start + size - at)) count=1 <&$(($1 + 2)) 2>/dev/null || exit
    at=$((start + size))
    [ -e "$1.$at" ] || return 0
  done
}

# follow STDOUT_OFFSET STDERR_OFFSET. Each line of standard input asks for a sign of life, and may hold two offsets
# that the reader has reached.
follow() {
  enter_folder
  [ -e command.pid ] || exit
  [ ! -e forgotten ] || answer "refused its output has been discarded"
  # A follower whose connection is dead must not take the rings.
  [ -n "$podpool_first" ] || { rm -f bell && mkfifo "bell.$$" && mv -f "bell.$$" bell; } || exit
  exec 5<>bell 6<&0
  open_stream 1 "$1"
  start1=$start at1=$at
  open_stream 2 "$2"
  start2=$start at2=$at ended=
  { while read -r line; do echo "$line"; done; echo stop; } <&6 >&5 2>&- &
  echo "from $at1 $at2 $window"
  out=
  while [ "$out" != stop ]; do
    sound supervisor && sound 1 && sound 2
    broken=$?
    send 1 $start1 "$at1"
    start1=$start at1=$at
    send 2 $start2 "$at2"
    start2=$start at2=$at
    [ -z "$out" ] || { acknowledge 1 "$out" && acknowledge 2 "$err"; }
    [ $broken = 0 ] || answer lost
    if [ -s 1.batch ] || [ -s 2.batch ]; then echo batch; else echo idle; fi
    read -r out err <&5 || exit
  done
}

# put OFFSET LENGTH [last]: takes a segment of input, unless it came before or there is no room.
put() {
  enter_folder
  [ -e 0.received ] || answer "refused it was started without open input"
  [ ! -s exit ] && [ ! -e 0.done ] || answer closed
  read -r received <0.received && read -r acked <0.ack || exit
  if [ "$1" = "$received" ] && [ ! -e 0.end ] && [ $(($1 + $2 - acked)) -le "$window" ]; then
    if [ "$2" != 0 ]; then
      echo send
      head -c "$2" >"part.$$" && measure "part.$$" && [ "$size" = "$2" ] && read -r received <0.received &&
        [ "$1" = "$received" ] && mv "part.$$" "0.$1" || { rm -f "part.$$"; exit; }
      received=$(($1 + $2))
      echo "$received" >0.received
    fi
    [ -z "$3" ] || echo "$received" >0.end
    ring 0.room
    read -r acked <0.ack
  fi
  [ ! -e 0.end ] || answer closed
  answer "received $received $((window - received + ${acked:-0}))"
}

# stop SIGNAL [GRACE]
stop() {
  enter_folder
  trap '' HUP INT QUIT TERM
  interrupt "$1" "$2"
  answer done
}

look() {
  enter_folder
  answer done
}

# The folder stays, so that a late repeat of the start runs nothing.
forget() {
  enter_folder
  interrupt KILL
  : >forgotten
  rm -f [012].[0-9]* part.*
  ring 1.room
  ring 2.room
  answer done
}

# Leaves a script for a terminal to run, since a terminal would echo what is sent to it. The script removes itself.
stage() {
  make_folder || answer "refused its id is taken"
  given_input >"$podpool_dir/terminal"
  answer "staged $podpool_dir/terminal"
}
