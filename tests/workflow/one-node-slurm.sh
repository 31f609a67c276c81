#!/usr/bin/env bash
# Run a command beside a throwaway one-node Slurm, in a network namespace that has only loopback.
set -euo pipefail
if [ "${1:-}" != --inside ]; then
    exec unshare --net --uts "$0" --inside "$@"
fi
shift

hostname localhost
ip link set dev lo up
ip address add 127.0.0.2/8 dev lo # getaddrinfo resolves nothing on a host with 127.0.0.1 alone

home=$(mktemp -d)
chmod 755 "$home"
mkdir "$home"/{bin,spool,state}
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null; wait; rm -rf "$home"' EXIT

start() {
    "$@" >"$home/$1.log" 2>&1 &
    daemons+=($!)
}

until_true() {
    for _ in {1..100}; do
        if "$@" >/dev/null 2>&1; then return; fi
        sleep 0.3
    done
    tail "$home"/*.log >&2
    return 1
}

node_is_idle() { [ "$(sinfo --noheader --format %T)" = idle ]; }

export SLURM_CONF=$home/slurm.conf
printf '%s\n' >"$SLURM_CONF" \
    ClusterName=grnbench 'SlurmctldHost=localhost(127.0.0.1)' SlurmUser=root \
    CommunicationParameters=NoInAddrAny,NoCtldInAddrAny "AuthInfo=socket=$home/munge" \
    "SlurmdSpoolDir=$home/spool" "StateSaveLocation=$home/state" \
    "SlurmdPidFile=$home/d.pid" "SlurmctldPidFile=$home/ctld.pid" \
    ProctrackType=proctrack/linuxproc TaskPlugin=task/none MailProg=/bin/true ReturnToService=2 \
    SelectType=select/cons_tres SelectTypeParameters=CR_Core_Memory SlurmdParameters=config_overrides \
    SchedulerParameters=batch_sched_delay=0 \
    "NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=8000" \
    'PartitionName=all Nodes=localhost Default=YES State=UP'

# Snakemake's job step unsets SLURM_CONF before it calls srun.
printf '#!/bin/sh\nexec env SLURM_CONF=%s %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$home/bin/srun"
chmod +x "$home/bin/srun"
export PATH=$home/bin:$PATH

mungekey --create --keyfile "$home/key"
start munged --foreground --socket "$home/munge" --key-file "$home/key" --pid-file "$home/m.pid" --seed-file "$home/seed"
until_true test -S "$home/munge"
start slurmctld -D
start slurmd -D -N localhost
until_true node_is_idle
"$@"
