# It writes its manifest even when a download fails; the rest of the DAG follows from that manifest,
# so it has priority.
checkpoint download:
    input:
        get_inputs(get_download_job),
    output:
        f"{root}/{{entry}}/download.json",
    log:
        f"{root}/{{entry}}/logs/download.log",
    priority: 1
    localrule: True
    params:
        python=lambda w, input: get_download_job(w).interpreter,
        launcher=lambda w, input: LAUNCHER_SCRIPT,
        job=lambda w, input: get_download_job(w).to_json(),
    message:
        "{wildcards.entry}: download"
    shell:
        "{params.python:q} -P {params.launcher:q} download <<< {params.job:q} 2> {log:q}"


# Local, since a cluster's compute nodes may have no network.
rule get_weights:
    input:
        get_inputs(get_weights_job),
    output:
        f"{root}/{{entry}}/weights/{{model}}.json",
    log:
        f"{root}/{{entry}}/logs/weights/{{model}}.log",
    localrule: True
    params:
        python=lambda w, input: get_weights_job(w).interpreter,
        launcher=lambda w, input: LAUNCHER_SCRIPT,
        job=lambda w, input: get_weights_job(w).to_json(),
    message:
        "{wildcards.entry}: get {wildcards.model}"
    shell:
        "{params.python:q} -P {params.launcher:q} get_weights <<< {params.job:q} 2> {log:q}"
