# Each job leases the GPUs that it needs and waits until they are free, so none has to be counted here.
# CUDA_VISIBLE_DEVICES restricts a run to some of them.
cores: all
keep-going: true
rerun-incomplete: true

# A job whose engine crashed resumes from its last cached batch.
retries: 1
