# snakemake --profile profiles/slurm paper
# Each rule states its own threads, memory and run time. docs/clusters.md has the rest.
executor: slurm
jobs: 100
latency-wait: 60
keep-going: true

# squeue works on every cluster. sacct, which the plugin would prefer, hangs on one without accounting.
slurm-status-command: squeue

# For your site:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
