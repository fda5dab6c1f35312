import itertools
import json

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.exceptions import IncompleteCheckpointException
from snakemake_interface_logger_plugins.common import LogEvent

from realgain.entries.fields import NAME_PATTERN
from realgain.errors import format_error
from realgain.models.worker import LAUNCHER_SCRIPT
from realgain.pipeline import generation_jobs, job_builders, run_tokens, stage_schedule
from realgain.pipeline.run import PipelineRun, exit_with_error

# A project's own config/config.yaml is optional, since every key has a default.
if Path("config/config.yaml").exists():

    configfile: "config/config.yaml"


include: "workflow/rules/common.smk"


# Each rule runs one command. A shell that outlived it would print all its arguments if it were killed.
shell.prefix("exec ")

if workflow.is_main_process:
    run_tokens.register_run()
elif run_tokens.is_orphaned():
    exit_with_error("the run that submitted this job has ended")

pipeline = PipelineRun(config, workflow.basedir, is_forced=is_generation_forced, is_local=is_run_local)
root = str(pipeline.settings.scale_directory)
logger.addFilter(add_unchanged_summary)


wildcard_constraints:
    entry=NAME_PATTERN + r"(/waves/\d+)?",
    step=NAME_PATTERN,
    model=NAME_PATTERN,
    shard=r"\d+",


# Without a message, Snakemake would print all the inputs of a target.
rule all:
    default_target: True
    input:
        [make_card_input(entry_id) for entry_id in pipeline.default_entries],
        f"{root}/site/index.html",
    message:
        "finished"


rule site:
    input:
        rules.all.input,
    message:
        "finished"


rule fetch:
    input:
        pipeline.list_download_manifests(),


for entry_id in pipeline.entry_directories:

    rule:
        name:
            entry_id
        input:
            make_card_input(entry_id),
        message:
            "finished"


# Snakemake treats a target that is no rule as a file, and would report only MissingRuleException.
rule _unknown_entry:
    input:
        lambda w: pipeline.reject_target(w.entry),
    output:
        "{entry}",


include: "workflow/rules/download.smk"
include: "workflow/rules/steps.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/report.smk"


onstart:
    pipeline.start(
        (job.wildcards.entry for job in workflow.dag.needrun_jobs() if "entry" in job.wildcards.keys()),
    )
    logger.addFilter(add_pending_jobs)


# `run_logs` marks the closing message for cli/run_logger.py.
onsuccess:
    logger.info(format_run_summary(), extra={"run_logs": log})


onerror:
    failures = pipeline.format_failures(file for job in workflow.dag.jobs for file in job.log)
    logger.error(failures, extra={"run_logs": log})
