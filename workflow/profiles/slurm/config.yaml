# Copy this directory to add what your cluster needs. A step's GPUs, memory and time come from its entry.
executor: slurm
jobs: 32
local-cores: 2
keep-going: true
rerun-incomplete: true

# A job that was cancelled, preempted or out of time resumes from its last cached batch.
retries: 2

# A file that a node wrote may take this many seconds to appear on the login node.
latency-wait: 60

# For the jobs that measure. Add slurm_account and slurm_partition here.
default-resources:
  mem_mb: 4096
  runtime: 30

# Where GPUs have a partition of their own:
# set-resources:
#   generate: {slurm_partition: gpu}
