"""Read an OpenEvolve run: its attempts without copies, scored by its own fitness rule."""

from collections.abc import Collection
from statistics import fmean

from realgain.errors import Refusal
from realgain.readers.search.detection import SearchRun
from realgain.readers.search.openevolve_files import Program, RunFiles, read_run_files
from realgain.readers.search.search_log import (
    Attempt,
    Outcome,
    SearchLog,
    parse_score,
    select_numeric_metrics,
    validate_metric,
)
from realgain.utils.formatting import format_count, format_list

FITNESS_METRIC = "combined_score"
MEAN_METRIC = "mean of the metrics"


def read_search(run: SearchRun, metric: str | None) -> SearchLog:
    """Return the log of `run`, scored by `metric`, or else by OpenEvolve's fitness."""
    files = read_run_files(run.sources)
    programs = _drop_copies(list(files.programs.values()))
    initial = _find_initial_program(run.name, files, programs)
    programs = [initial, *(program for program in programs if program is not initial)]
    metric_names = {name for program in programs for name in select_numeric_metrics(program.metrics)}
    if metric:
        validate_metric(run.name, metric, metric_names)
    fitness_metric = FITNESS_METRIC if FITNESS_METRIC in metric_names else MEAN_METRIC
    metric = metric or fitness_metric
    features = files.metadata.feature_stats.keys()

    def make_attempt(program: Program) -> Attempt:
        score = _compute_score(program, metric, features)
        outcome: Outcome = "kept" if program.id in files.population else "discarded"
        # No checkpoint says what became of a program that is newer than the last one.
        if outcome == "discarded" and program.iteration_found > files.metadata.last_iteration:
            outcome = "scored"
        return Attempt(
            id=program.id,
            index=0 if program is initial else program.iteration_found,
            score=score,
            outcome="failed" if score is None else outcome,
            code_key=program.code,
        )

    iteration_count = max(files.metadata.last_iteration, *(program.iteration_found for program in programs))
    iterations = format_count(iteration_count, "iteration")
    log = SearchLog(
        summary=f"OpenEvolve, {format_count(len(files.population), 'program')} in the population after "
        f"{format_count(files.metadata.last_iteration or iteration_count, 'iteration')}."
        if files.population
        else f"OpenEvolve, a trace of {iterations}.",
        noun="program",
        metric=metric,
        attempts=[make_attempt(program) for program in programs],
        unrecorded_count=max(0, iteration_count - (len(programs) - 1)),
        winner_id=files.metadata.best_program_id if metric == fitness_metric else None,
        warnings=files.warnings,
    )
    log.count_notes = _describe_counts(files, programs, log.unrecorded_count)
    if metric == MEAN_METRIC:
        log.notes.append(
            f"No program has a {FITNESS_METRIC}, so the score is the mean of "
            f"{format_list(sorted(metric_names - features))}, as in OpenEvolve. --metric selects one of them."
            + (
                ""
                if files.population
                else " A trace does not say which are features, which OpenEvolve omits."
            )
        )
    return log


def _drop_copies(programs: list[Program]) -> list[Program]:
    """Return `programs` in order, without migrants and the unmarked copies that seed an empty island."""
    originals, signatures = [], set()
    for program in sorted(programs, key=lambda program: (program.iteration_found, not program.is_initial)):
        if program.metadata.get("migrant"):
            continue
        signature = (program.code, program.generation, repr(program.metrics))
        was_evaluated = program.parent_id is None or "parent_metrics" in program.metadata
        if was_evaluated or signature not in signatures:
            originals.append(program)
        signatures.add(signature)
    return originals


def _find_initial_program(name: str, files: RunFiles, programs: list[Program]) -> Program:
    """Return the initial program. If it was pruned, a copy or a child may have its metrics."""
    roots = [program for program in programs if program.is_initial]
    first_children = [
        program
        for program in programs
        if program.iteration_found == 1 and "parent_metrics" in program.metadata
    ]
    for starts in (roots, first_children):
        if len(starts) > 1:
            locations = format_list(f"{program.id} in {files.locations[program.id]}" for program in starts)
            raise Refusal(
                f"{name} mixes {len(starts)} runs of OpenEvolve. Audit one checkpoint, or one run's lines of "
                f"the trace. The runs start with the programs {locations}"
            )
    if roots:
        return roots[0]
    for program in programs:
        metrics = program.metadata.get("parent_metrics")
        if metrics is None and program.generation == 0:
            return program
        if isinstance(metrics, dict) and 1 in (program.generation, program.iteration_found):
            return Program(str(program.parent_id), metrics, program.metadata.get("parent_code"))
    for program in files.programs.values():
        if program.generation == 0 and program.metadata.get("migrant"):
            return program
    files.warnings.append(
        "The initial program was pruned. Audit the whole output directory, with its earlier checkpoints."
    )
    return Program(id="unknown", metrics={})


def _compute_score(program: Program, metric: str, features: Collection[str]) -> float | None:
    """Return the `metric` of `program`, or None if its evaluation failed. A mean omits `features`."""
    metrics = select_numeric_metrics(program.metrics)
    values = [value for name, value in metrics.items() if name not in features] or list(metrics.values())
    mean = fmean(values) if values else None
    # A numeric `error` can be a real metric, but OpenEvolve marks an exception with exactly 0.
    error = program.metrics.get("error")
    has_error = program.metrics.get("timeout") is True or (isinstance(error, str) and error != "")
    fitness = metrics.get(FITNESS_METRIC, mean) or 0
    is_exception = error == 0 and FITNESS_METRIC not in metrics and not any(metrics.values())
    if (has_error and fitness <= 0) or is_exception:
        return None
    return mean if metric == MEAN_METRIC else parse_score(program.metrics.get(metric))


def _describe_counts(files: RunFiles, programs: list[Program], unrecorded_count: int) -> list[str]:
    notes = ["Kept means in the population of the last checkpoint."] if files.population else []
    copy_ids = files.programs.keys() - {program.id for program in programs}
    if copy_ids:
        migrant_count = sum(bool(files.programs[key].metadata.get("migrant")) for key in copy_ids)
        notes.append(
            f"Copies are not attempts, and are left out: {migrant_count:,} migrated, and "
            f"{len(copy_ids) - migrant_count:,} seeded an island."
        )
    if unrecorded_count and files.population:
        notes.append(
            "An unrecorded attempt gave no valid program, or was pruned from the population. Pruning removes "
            "the worst, so the recorded scores look better and vary less than all did."
        )
    elif unrecorded_count:
        notes.append("An unrecorded attempt gave no valid program, or has not finished.")
    return notes
