"""One run of the pipeline: its settings, its entries, and its messages at the start and the end."""

import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from realgain.cards.schema import Card
from realgain.entries.loader import load_entry
from realgain.errors import ERROR_PREFIX, Refusal
from realgain.models.gpus import require_gpus
from realgain.models.weights import validate_model_directory
from realgain.pipeline.discovery import find_entry_directories
from realgain.pipeline.execution_plan import ExecutionPlan
from realgain.pipeline.generation_groups import validate_same_device
from realgain.pipeline.progress import read_job_error
from realgain.pipeline.servers import get_forced_time_path, validate_distinct_models
from realgain.pipeline.settings import Settings
from realgain.report.summary import format_headline, format_run_summary
from realgain.utils.files import dump_canonical_json, write_text
from realgain.utils.formatting import format_list, suggest_name
from realgain.utils.loggers import get_stderr_logger


class PipelineRun:
    def __init__(
        self,
        config: Mapping[str, Any],
        workflow_directory: str,
        *,
        is_forced: Callable[[], bool] = bool,
        is_local: Callable[[], bool] = lambda: True,
    ) -> None:
        """Validate `config` and the default entries before there is a DAG; an input error ends the process.

        `workflow_directory` holds the bundled entries. `is_forced` tells whether to query servers again, and
        `is_local` whether the jobs run on this machine.
        """
        self._is_forced, self._is_local, self._start_time_ns = is_forced, is_local, time.time_ns()
        self._full_plans: dict[str, ExecutionPlan] = {}
        self._plan_cache: dict[tuple[object, ...], ExecutionPlan] = {}
        try:
            self.settings = Settings.parse(config)
            project_entries = find_entry_directories(Path())
            self.entry_directories = find_entry_directories(Path(workflow_directory)) | project_entries
            # A project with entries of its own builds a bundled entry only as an explicit target.
            self.default_entries = [
                entry_id
                for entry_id in project_entries or self.entry_directories
                if self.get_full_plan(entry_id).entry.default_target
            ]
            _validate_keys("supplied", self.settings.supplied, self.entry_directories, "there is no entry")
            models = self._list_model_names([*self.default_entries, *self.settings.supplied])
            if not self.settings.servers.keys() <= set(models):
                models = self._list_model_names(self.entry_directories)
            _validate_keys("servers", self.settings.servers, models, "no entry has the model")
        except Refusal as refusal:
            exit_with_error(str(refusal))

    def get_full_plan(self, entry_id: str) -> ExecutionPlan:
        """Return the plan of `entry_id` with all its artefacts and items. It is loaded on first use."""
        if entry_id not in self._full_plans:
            try:
                self._full_plans[entry_id] = self._load_plan(self.entry_directories[entry_id])
            except Refusal as refusal:
                exit_with_error(str(refusal))
        return self._full_plans[entry_id]

    def has_optional_downloads(self, entry_id: str) -> bool:
        """Whether the plan of `entry_id` depends on which of its downloads succeed."""
        return self.settings.allows_missing_inputs and bool(self.get_full_plan(entry_id).entry.artefacts)

    def get_plan(self, wildcard: str) -> ExecutionPlan:
        """Return the plan for `wildcard`, which is ID or ID/waves/INDEX, by the current download manifest."""
        entry_id, _, stage_index = wildcard.partition("/waves/")
        full_plan = self.get_full_plan(entry_id)
        unavailable = full_plan.read_unavailable() if self.has_optional_downloads(entry_id) else {}
        stage = full_plan.read_stage(int(stage_index)) if stage_index else None
        if (key := (entry_id, stage, dump_canonical_json(unavailable))) not in self._plan_cache:
            self._plan_cache[key] = replace(
                full_plan,
                unavailable=unavailable,
                stage=stage,
                is_local=self._is_local(),
                forced_at_ns=self._start_time_ns if self._is_forced() else full_plan.forced_at_ns,
            )
        return self._plan_cache[key]

    def reject_target(self, name: str) -> NoReturn:
        """Exit with an error that suggests a valid target in place of `name`."""
        targets = [*self.entry_directories, "all", "fetch", "site"]
        exit_with_error(f"there is no entry '{name}'; {suggest_name(name, targets)}")

    def start(self, wildcards: Iterable[str]) -> None:
        """Before any job runs, check the servers of the entries in `wildcards`, and a local run's GPUs."""
        plans = list(map(self.get_plan, sorted(set(wildcards))))
        try:
            for plan in plans:
                validate_distinct_models(plan)
                validate_same_device(plan)
                for step in plan.steps if plan.is_local else ():
                    require_gpus(
                        plan.get_gpu_count(step), f"at scale=full, the step '{step}' of {plan.entry_id}"
                    )
        except Refusal as refusal:
            exit_with_error(str(refusal))
        for plan in plans:
            warn_of_fixed_levels(plan)
            if self._is_forced():
                # Cluster jobs read it, and so does the run that resumes this one.
                write_text(get_forced_time_path(plan), str(plan.forced_at_ns))

    def get_card_path(self, entry_id: str) -> str:
        """Return the path of the card.json of `entry_id`."""
        return str(self.get_full_plan(entry_id).output_directory / "card.json")

    def list_download_manifests(self) -> list[str]:
        """Return the download manifest of each default entry that has artefacts."""
        plans = map(self.get_full_plan, self.default_entries)
        return [str(plan.download_manifest) for plan in plans if plan.entry.artefacts]

    def format_summary(self, outputs: Iterable[str]) -> str:
        """Return the verdicts, failed downloads and site among `outputs`, the files of this run's DAG."""
        output_paths = set(map(Path, outputs))
        cards = {
            path: Card.from_file(path)
            for path in map(Path, map(self.get_card_path, sorted(self._full_plans)))
            if path in output_paths and path.exists()
        }
        lines = [format_run_summary(card, path.with_suffix(".html")) for path, card in cards.items()]
        if len(cards) == 1:
            lines += [format_headline(card) for card in cards.values()]
        failed_downloads = [
            f"  {entry_id}: {plan.entry.artefacts[artefact].mirror_path}: {reason}"
            for entry_id, plan in sorted(self._full_plans.items())
            if plan.download_manifest in output_paths
            for artefact, reason in self.get_plan(entry_id).unavailable.items()
        ]
        if failed_downloads:
            lines.append("These downloads failed. Their measures stay quoted, and the next run retries them:")
            lines += failed_downloads
        if (index := self.settings.scale_directory / "site/index.html") in output_paths:
            lines.append(f"Site: {index}")
        elif not any(path.name == "card.json" for path in output_paths):
            lines.append(f"Mirror: {self.settings.results / 'mirror'}")
        return "\n".join(["", *lines, ""])

    def format_failures(self, log_files: Iterable[str]) -> str:
        """Return the last error in each of `log_files` that this run wrote, without duplicates."""
        messages: dict[str, str] = {}
        for file in map(Path, log_files):
            is_current = file.exists() and file.stat().st_mtime >= self._start_time_ns / 1e9 - 1
            if is_current and (error := read_job_error(file)):
                messages.setdefault(error, f"{ERROR_PREFIX}{error}\n  (log: {file})")
        return "\n".join(["", *messages.values(), ""])

    def _list_model_names(self, entry_ids: Iterable[str]) -> list[str]:
        models = (model for name in entry_ids for model in self.get_full_plan(name).entry.models.values())
        return [(model.lora or model).name for model in models]

    def _load_plan(self, directory: Path) -> ExecutionPlan:
        entry, supplied_paths = load_entry(directory), self.settings.supplied.get(directory.name, {})
        _validate_keys("supplied", supplied_paths, entry.supplied, f"{directory.name} takes no")
        entry = entry.bind_supplied_inputs(
            {name: str(path) for name, path in supplied_paths.items()}, self.settings.scale
        )
        plan = ExecutionPlan(entry, directory, self.settings)
        for name, step in plan.declared_generation_steps.items():
            if step.model in supplied_paths:
                try:
                    validate_model_directory(supplied_paths[step.model])
                except Refusal as refusal:
                    raise Refusal(f"config: supplied: {refusal}") from None
            if step.reward_for and plan.get_server(plan.get_model_name(name)):
                raise Refusal(
                    f"config: servers: {directory.name}/{name} uses a reward model, which no server can run"
                )
        path = get_forced_time_path(plan)
        return replace(plan, forced_at_ns=int(path.read_text())) if path.exists() else plan


def warn_of_fixed_levels(plan: ExecutionPlan) -> None:
    """Log a warning if `plan` cannot stop early although the config asks for it."""
    if plan.fixed_level_measures:
        get_stderr_logger(__name__).warning(
            "realgain: warning: %s runs on all items despite stop=early, since the function of these "
            "measures has no parameter `confidence_level`: %s",
            plan.entry_id,
            format_list(plan.fixed_level_measures),
        )


def exit_with_error(message: str) -> NoReturn:
    """Log `message` as an input error, and exit with status 2."""
    get_stderr_logger(__name__).error(ERROR_PREFIX + message)
    sys.exit(2)


def _validate_keys(section: str, keys: Iterable[str], valid_keys: Iterable[str], message: str) -> None:
    if unknown_keys := set(keys) - set(valid_keys):
        key = min(unknown_keys)
        raise Refusal(f"config: {section}: {message} '{key}'; {suggest_name(key, valid_keys)}")
