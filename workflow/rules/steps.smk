# The three kinds of step. Their commands, inputs and resources come from the entry.
# Without `nodes`, Slurm may spread a job's GPUs over several nodes. `--cores` caps threads, but not `cpus_per_task`.


# Named after the first of the steps that share one start of the engine.
rule generate:
    input:
        get_inputs(get_generate_job),
    output:
        directory(f"{root}/{{entry}}/shards/{{step}}/{{shard}}"),
    log:
        f"{root}/{{entry}}/logs/generate/{{step}}.{{shard}}.log",
    threads: lambda w: generation_jobs.count_generate_threads(get_plan(w.entry), w.step)
    resources:
        nodes=1,
        cpus_per_task=lambda w: get_generate_job(w).resources.cpus,
        gpu=lambda w: get_generate_job(w).resources.gpus,
        mem_mb=lambda w: get_generate_job(w).resources.memory_gb * 1024,
        runtime=lambda w: get_generate_job(w).resources.minutes,
    params:
        python=lambda w, input: get_generate_job(w).interpreter,
        launcher=lambda w, input: LAUNCHER_SCRIPT,
        job=lambda w, input: get_generate_job(w).to_json(),
    message:
        "{wildcards.entry}: generate {wildcards.step}, shard {wildcards.shard}"
    shell:
        "{params.python:q} -P {params.launcher:q} generate <<< {params.job:q} 2> {log:q}"


rule join_shards:
    input:
        get_inputs(get_join_job),
    output:
        rows=f"{root}/{{entry}}/generate/{{step}}.jsonl",
        summary=f"{root}/{{entry}}/generate/{{step}}.json",
    log:
        f"{root}/{{entry}}/logs/join/{{step}}.log",
    localrule: True
    params:
        python=lambda w, input: get_join_job(w).interpreter,
        launcher=lambda w, input: LAUNCHER_SCRIPT,
        job=lambda w, input: get_join_job(w).to_json(),
    message:
        "{wildcards.entry}: join {wildcards.step}"
    shell:
        "{params.python:q} -P {params.launcher:q} join_shards <<< {params.job:q} 2> {log:q}"


rule python:
    input:
        get_inputs(get_step_job),
    output:
        f"{root}/{{entry}}/python/{{step}}.jsonl",
    log:
        f"{root}/{{entry}}/logs/python/{{step}}.log",
    threads: lambda w: get_step_job(w).resources.cpus
    resources:
        nodes=1,
        cpus_per_task=lambda w: get_step_job(w).resources.cpus,
        gpu=lambda w: get_step_job(w).resources.gpus,
        mem_mb=lambda w: get_step_job(w).resources.memory_gb * 1024,
        runtime=lambda w: get_step_job(w).resources.minutes,
    params:
        python=lambda w, input: get_step_job(w).interpreter,
        launcher=lambda w, input: LAUNCHER_SCRIPT,
        job=lambda w, input: get_step_job(w).to_json(),
    message:
        "{wildcards.entry}: python {wildcards.step}"
    shell:
        "{params.python:q} -P {params.launcher:q} python <<< {params.job:q} 2> {log:q}"


# Released code tends to run longest. Started late, it would leave the other cores idle at the end.
rule command:
    input:
        get_inputs(get_step_job),
    output:
        directory(f"{root}/{{entry}}/command/{{step}}"),
    log:
        f"{root}/{{entry}}/logs/command/{{step}}.log",
    priority: 1
    threads: lambda w: get_step_job(w).resources.cpus
    resources:
        nodes=1,
        cpus_per_task=lambda w: get_step_job(w).resources.cpus,
        gpu=lambda w: get_step_job(w).resources.gpus,
        mem_mb=lambda w: get_step_job(w).resources.memory_gb * 1024,
        runtime=lambda w: get_step_job(w).resources.minutes,
    params:
        python=lambda w, input: get_step_job(w).interpreter,
        launcher=lambda w, input: LAUNCHER_SCRIPT,
        job=lambda w, input: get_step_job(w).to_json(),
    message:
        "{wildcards.entry}: command {wildcards.step}"
    shell:
        "{params.python:q} -P {params.launcher:q} command <<< {params.job:q} 2> {log:q}"
