rule card:
    input:
        get_inputs(get_card_job),
    output:
        json=f"{root}/{{entry}}/card.json",
        markdown=f"{root}/{{entry}}/card.md",
        html=f"{root}/{{entry}}/card.html",
    log:
        f"{root}/{{entry}}/logs/card.log",
    localrule: True
    params:
        python=lambda w, input: get_card_job(w).interpreter,
        launcher=lambda w, input: LAUNCHER_SCRIPT,
        job=lambda w, input: get_card_job(w).to_json(),
    message:
        "{wildcards.entry}: card"
    shell:
        "{params.python:q} -P {params.launcher:q} card <<< {params.job:q} 2> {log:q}"


rule write_site:
    input:
        [make_card_input(entry_id) for entry_id in pipeline.default_entries],
        get_inputs(get_site_job),
    output:
        index=f"{root}/site/index.html",
        pages=[f"{root}/site/{entry_id}.html" for entry_id in pipeline.default_entries],
    log:
        f"{root}/logs/site.log",
    localrule: True
    params:
        python=lambda w, input: get_site_job(w).interpreter,
        launcher=lambda w, input: LAUNCHER_SCRIPT,
        job=lambda w, input: get_site_job(w).to_json(),
    message:
        "site"
    shell:
        "{params.python:q} -P {params.launcher:q} write_site <<< {params.job:q} 2> {log:q}"
