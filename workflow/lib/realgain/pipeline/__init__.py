"""The config, the execution plan and the job specs that the Snakefile uses. It imports no Snakemake."""
