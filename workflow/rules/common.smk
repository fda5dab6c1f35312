def get_inputs(get_job):
    """Return the input function of a rule whose JobSpec is `get_job(wildcards)`.

    It forces a job whose manifest is stale, as `--forcerun` would. Snakemake's own triggers depend on mtimes
    and on .snakemake/, which both miss changes; the rules' `params` take `input` so that it does not track
    them. `--forcerun` itself cannot be used, since a job behind a checkpoint is unknown when the run starts.
    """

    def list_inputs(wildcards):
        try:
            job = get_job(wildcards)
            is_stale = workflow.is_main_process and job.is_stale
        except IncompleteCheckpointException:
            raise
        except Exception as error:
            # Snakemake would drop the job silently, and treat its old output as a source file.
            exit_with_error(format_error(error))
        if is_stale:
            workflow.dag.forcefiles.update(map(str, job.outputs))
        return [*job.inputs, *ancient(job.order_only_inputs)]

    return list_inputs


def add_pending_jobs(record):
    """A logging filter that adds the wildcards of the unfinished jobs to each JOB_STARTED `record`.

    No event has them. A filter runs in the scheduler's thread, so it never sees the DAG during an update.
    """
    if getattr(record, "event", None) == LogEvent.JOB_STARTED:
        record.pending_jobs = [job.wildcards_dict for job in workflow.dag.needrun_jobs() if job.log]
    return True


def add_unchanged_summary(record):
    """A logging filter that adds the summary of a single entry to the `record` of a run with no jobs.

    Snakemake calls no handler after such a run. Loading every entry's card would slow it down.
    """
    if record.msg == NOTHING_TO_BE_DONE_MSG and sum(job.name == "card" for job in workflow.dag.jobs) == 1:
        record.summary = format_run_summary()
    return True


def format_run_summary():
    """Return the verdicts and paths of this run's targets."""
    return pipeline.format_summary(file for job in workflow.dag.jobs for file in job.output)


def is_generation_forced():
    """Whether to query servers again. Snakemake has these settings only once it has read the Snakefile."""
    settings = workflow.dag_settings
    return workflow.is_main_process and (settings.forceall or "generate" in settings.forcerun)


def is_run_local():
    """Whether the jobs run on this machine. A cluster job must come to the same answer as its submitter."""
    return workflow.is_main_process and not workflow.non_local_exec


def get_plan(wildcard):
    """Return the execution plan of the entry or stage in `wildcard`, once its checkpoints have run."""
    entry_id, _, stage = wildcard.partition("/")
    if pipeline.has_optional_downloads(entry_id):
        checkpoints.download.get(entry=entry_id)
    if stage:
        checkpoints.plan_waves.get(entry=entry_id)
    return pipeline.get_plan(wildcard)


def get_final_plan(entry_id):
    """Return the plan of `entry_id`; under early stopping, of the stage that settled its claims."""
    if not (plan := get_plan(entry_id)).subsampled_steps:
        return plan
    for index in itertools.count():
        plan = get_plan(wildcard := f"{entry_id}/waves/{index}")
        if plan.stage.is_last or is_stage_conclusive(wildcard):
            return plan


def is_stage_conclusive(wildcard):
    """Whether the interim analysis of the stage in `wildcard` settled the claims."""
    return json.loads(Path(checkpoints.look_early.get(entry=wildcard).output[0]).read_bytes())[
        "is_conclusive"
    ]


def make_card_input(entry_id):
    """Return an input function that requests the card of `entry_id` only after its checkpoints.

    Requested any earlier, the card would count as changed whenever a download is retried.
    """

    def get_card_path(wildcards):
        get_final_plan(entry_id)
        return pipeline.get_card_path(entry_id)

    return get_card_path


def get_download_job(wildcards):
    return job_builders.build_download_job(pipeline.get_full_plan(wildcards.entry))


def get_weights_job(wildcards):
    return generation_jobs.build_weights_job(pipeline.get_full_plan(wildcards.entry), wildcards.model)


def get_generate_job(wildcards):
    return generation_jobs.build_generate_job(get_plan(wildcards.entry), wildcards.step, int(wildcards.shard))


def get_join_job(wildcards):
    return generation_jobs.build_join_job(get_plan(wildcards.entry), wildcards.step)


def get_step_job(wildcards):
    return job_builders.build_step_job(get_plan(wildcards.entry), wildcards.step)


def get_measure_job(wildcards):
    return job_builders.build_measure_job(get_plan(wildcards.entry))


def get_schedule_job(wildcards):
    return stage_schedule.build_schedule_job(get_plan(wildcards.entry))


def get_interim_analysis_job(wildcards):
    return job_builders.build_interim_analysis_job(get_plan(wildcards.entry))


def get_card_job(wildcards):
    return job_builders.build_card_job(get_final_plan(wildcards.entry))


def get_site_job(wildcards):
    plans = list(map(get_final_plan, pipeline.default_entries))
    return job_builders.build_site_job(pipeline.settings.scale_directory, plans)
