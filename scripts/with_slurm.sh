#!/usr/bin/env bash
# Run a command on a Slurm cluster of two nodes, each with 32 CPUs and two fake GPUs, which exists only while the command runs.
#
#     scripts/with_slurm.sh realgain run smollm2 --profile slurm --slurm-status-command squeue --slurm-no-account
#
# It needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2. The cluster has a network of its own
# with nothing but loopback, so get models and artefacts first.
set -euo pipefail

if [ -z "${REALGAIN_CLUSTER:-}" ]; then
    REALGAIN_CLUSTER=$(mktemp -d)
    trap 'rm -rf "$REALGAIN_CLUSTER"' EXIT
    REALGAIN_CLUSTER=$REALGAIN_CLUSTER unshare --net --mount "$0" "$@"
    exit
fi

cluster=$REALGAIN_CLUSTER node=$(hostname --short)
ip link set lo up
# The resolver offers IPv4 only to a machine that has some address besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
# Snakemake's job step drops SLURM_CONF, so the config has to be in its default location.
chmod 755 "$cluster"
mount --bind "$cluster" /etc/slurm
cd "$cluster"
mkdir controller node1 node2
mknod gpu0 c 1 3
mknod gpu1 c 1 3
mungekey --create --keyfile "$cluster/key"
echo "Name=gpu File=$cluster/gpu[0-1]" >gres.conf
cat >slurm.conf <<CONFIG
ClusterName=realgain
SlurmUser=root
AuthInfo=socket=$cluster/munge

SlurmctldHost=$node(127.0.0.1)
SlurmctldPidFile=$cluster/controller/pid
StateSaveLocation=$cluster/controller
SlurmdPidFile=$cluster/%n/pid
SlurmdSpoolDir=$cluster/%n

# No cgroups, and no accounting: squeue has to remember the jobs that ended.
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MinJobAge=3600

SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=DEFAULT CPUs=32 RealMemory=16384 Gres=gpu:2
NodeName=node1 NodeHostname=$node NodeAddr=127.0.0.1 Port=6821
NodeName=node2 NodeHostname=$node NodeAddr=127.0.0.1 Port=6822
PartitionName=all Nodes=ALL Default=YES
CONFIG

trap 'scancel --me || true; kill $(jobs -p); wait' EXIT
munged --foreground --key-file "$cluster/key" --socket "$cluster/munge" --pid-file "$cluster/munge.pid" \
    --seed-file "$cluster/munge.seed" &>munge.log &
timeout 10 sh -c 'until [ -S munge ]; do sleep 0.1; done'
slurmctld -D &>controller.log &
slurmd -D -N node1 &>node1.log &
slurmd -D -N node2 &>node2.log &
if ! timeout 60 sh -c 'until sinfo --noheader --format "%D %t" 2>/dev/null | grep -qx "2 idle"; do sleep 0.5; done'; then
    tail ./*.log >&2
    exit 1
fi

cd "$OLDPWD"
"$@"
