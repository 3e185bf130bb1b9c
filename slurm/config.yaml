# snakemake --profile slurm figures/fig6.pdf
executor: slurm
jobs: 100
local-cores: 2
retries: 3 # a job that is cancelled or runs out of time resumes from its checkpoint
keep-going: true
latency-wait: 60
slurm-status-command: squeue # works without accounting; MinJobAge must be 60 s or more
slurm-init-seconds-before-status-checks: 10
seconds-between-status-checks: 10

# Your account and partition go here:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
