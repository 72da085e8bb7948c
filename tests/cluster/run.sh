#!/bin/sh
# Runs one sweep locally, through GNU parallel, and through a one-node Slurm, and compares the bytes.
# The cluster listens on loopback only, keeps all its state in a scratch folder, and is stopped at
# the end. It needs root.
set -eu

if [ "$(id -u)" -ne 0 ]; then
    exec sudo sh "$0" "$@"
fi

# Slurm listens on the address of the host's name.
address=$(getent ahostsv4 "$(uname -n)" | awk '{ print $1; exit }')
if [ "$address" != 127.0.0.1 ] && [ "$(uname -n)" != localhost ]; then
    # shellcheck disable=SC2016 # the inner shell expands them
    exec unshare --uts sh -c 'hostname localhost && exec sh "$0" "$@"' "$0" "$@"
fi

topple=$(realpath "$1")
scratch=$(mktemp -d)
ports="16817 16818"
daemons=""

fail() {
    echo "test-cluster: $*" >&2
    exit 1
}

stop() {
    status=$?
    if [ -n "$daemons" ]; then
        timeout 10 scancel --user=root 2>/dev/null || true
        for id in $daemons; do
            kill "$id" 2>/dev/null || true
            wait "$id" || true
        done
    fi
    if [ "$status" -eq 0 ]; then
        rm -r "$scratch"
    else
        echo "test-cluster: the files and logs are in $scratch" >&2
    fi
}
trap stop EXIT
trap 'exit 1' INT TERM

# Tries the command five times a second, for two minutes.
await() {
    for _ in $(seq 600); do
        if "$@" 2>/dev/null; then return; fi
        sleep 0.2
    done
    fail "gave up waiting for: $*"
}

listeners() {
    for port in $ports; do ss -Hltn "sport = :$port"; done | awk '{ print $4 }'
}

start() {
    "$@" >"$scratch/$1.log" 2>&1 &
    daemons="$! $daemons"
}

node_is_idle() { [ "$(sinfo --noheader --format=%t)" = idle ]; }
queue_is_empty() { queue=$(squeue --noheader) && [ -z "$queue" ]; }

start_cluster() {
    [ "$address" = 127.0.0.1 ] || fail "localhost is not 127.0.0.1"
    [ -z "$(listeners)" ] || fail "one of the ports $ports is in use"
    for name in $(env | sed -n 's/^\(\(SLURM\|SBATCH\|SQUEUE\|SCANCEL\|SINFO\)_[A-Z_]*\)=.*/\1/p'); do
        unset "$name"
    done
    chmod 755 "$scratch"
    mkdir "$scratch/state" "$scratch/spool"
    export SLURM_CONF="$scratch/slurm.conf"
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${ports% *}
SlurmdPort=${ports#* }
SlurmUser=root
AuthInfo=socket=$scratch/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=2000
PartitionName=main Nodes=ALL Default=YES
END
    mungekey --create --keyfile="$scratch/munge.key"
    start munged --foreground --socket="$scratch/munge.sock" --key-file="$scratch/munge.key" \
        --pid-file="$scratch/munged.pid" --seed-file="$scratch/munged.seed"
    await test -S "$scratch/munge.sock"
    start slurmctld -D
    start slurmd -D -N localhost
    await node_is_idle
    if listeners | grep -v '^127\.0\.0\.1:'; then fail "Slurm listens beyond loopback"; fi
}

# Any of these that a shell, parallel or Slurm took for more than data would change a path.
# shellcheck disable=SC2016
odd='é %a {} {#} $(touch ran) `touch ran` '\''q'\'' ; &'
mkdir "$scratch/$odd"
cd "$scratch/$odd"

cat >"$odd.json" <<'END'
{"time": {"duration": 1, "fps": 20}, "bodies": [{"shape": "plane"},
 {"name": "it's $0", "radius": 0.3, "position": [0, 1.5, 0], "velocity": [0.5, 0, 0]}]}
END
cat >jobs.json <<END
{"defaults": {"input": "$odd.json", "size": "96x54", "samples": 2},
 "slurm": {"partition": "main", "time": "5:00", "memory": "400M", "at_once": 4},
 "jobs": [
  {"sweep": {"bodies.it's \$0.material.restitution": [0.2, 0.8], "camera.fov": [30, 50]}},
  {"name": "still", "type": "still", "frame": 7}]}
END

same_as_local() {
    diff -r --exclude=runs --exclude=slurm --exclude=batch.log --exclude=result.json \
        --exclude=gallery.html "$@" || fail "the outputs differ from the local run's"
}

# The last step must find every frame there, and render none.
check_finished() {
    same_as_local local "$1"
    grep -q '"ok": true' "$1/result.json" || fail "$1: the result is not ok"
    [ "$(grep -c '21 of 21 frames are up to date' "$1/batch.log")" -eq 4 ] ||
        fail "$1: the tasks left frames undone"
    [ "$(find "$1/runs" -name '*.tpk' | wc -l)" -eq 3 ] || fail "$1: expected three simulations"
    [ -z "$(find "$scratch" -name ran)" ] || fail "a name was run as a command"
}

"$topple" batch jobs.json -o local --quiet
[ "$(find local -name 'frame_*.png' | wc -l)" -eq 84 ] || fail "the local run is short"

"$topple" batch jobs.json -o parallel --tasks --shards 3 >tasks
HOME="$scratch" parallel --will-cite --plain --jobs 4 <tasks >parallel.log 2>&1 ||
    fail "a task failed under parallel"
[ "$(grep -c 'simulating:' parallel.log)" -eq 3 ] || fail "a run was simulated twice"
same_as_local --exclude='*.mp4' local parallel
"$topple" batch jobs.json -o parallel --quiet
check_finished parallel
echo "GNU parallel: $(wc -l <tasks) tasks gave the same frames and movies as a local run"

start_cluster
"$topple" batch jobs.json -o cluster --submit --shards 2
await queue_is_empty
check_finished cluster
echo "Slurm: $(wc -l <cluster/slurm/tasks.txt) tasks gave the same frames and movies as a local run"

# A job that fails on the cluster holds up neither the others nor the last step.
cat >jobs.json <<END
{"defaults": {"input": "$odd.json", "size": "96x54", "samples": 2}, "jobs": [
  {"name": "bad", "set": {"time.duration": 0.1, "render.ramps": [{"at": "first impact", "duration": 1, "speed": 0.5}]}},
  {"name": "still", "type": "still", "frame": 7}]}
END
"$topple" batch jobs.json -o failing --submit
await queue_is_empty
tr -d ' \t\n' <failing/result.json | grep -q '"failed":1,"pending":0' ||
    fail "the failure is not in the result"
cmp local/still.png failing/still.png
echo "Slurm: a failed task is reported, and the rest are finished"
