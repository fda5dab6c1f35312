"""LiveCodeBench: `Scenario.<scenario>_<n>_<temperature>_eval_all.json`."""

from collections.abc import Iterator, Sequence

from realgain.io.source import Source
from realgain.readers.eval_log import (
    AnswerRecord,
    EvalLog,
    LogFormat,
    LogPartition,
    ReadOptions,
    validate_one_file_per_task,
)

SCENARIO_BY_KEY = {
    "original_code_list": "selfrepair",
    "numsteps": "codeexecution",
    "test_id": "testoutputprediction",
}
# These scenarios have several inputs for one question.
INPUT_KEY_BY_SCENARIO = {"codeexecution": "id", "testoutputprediction": "test_id"}


def read_livecodebench(files: Sequence[Source], siblings: Sequence[Source], options: ReadOptions) -> EvalLog:
    """Return the log of the `files`, one per scenario. `siblings` and `options` are unused."""
    scenarios = [_get_scenario(source) for source in files]
    validate_one_file_per_task(zip(scenarios, files, strict=True))
    return EvalLog(
        [
            LogPartition.from_answers(source.name, source.record_unit, _iter_answers(source, scenario))
            for scenario, source in zip(scenarios, files, strict=True)
        ]
    )


def _get_scenario(source: Source) -> str:
    """The scenario is detected by its own key, since the file may have been renamed."""
    keys = source.fields.keys()
    return next((name for key, name in SCENARIO_BY_KEY.items() if key in keys), "codegeneration")


def _iter_answers(source: Source, scenario: str) -> Iterator[AnswerRecord]:
    for number, record in source.read_records():
        labels = {"task": scenario, "item": record["question_id"]}
        if input_key := INPUT_KEY_BY_SCENARIO.get(scenario):
            labels |= {"item": f"{labels['item']}/{record[input_key]}", "cluster": labels["item"]}
        # A question with no sample is unscored.
        for sample, is_correct in enumerate(record["graded_list"] or [None]):
            yield number, labels | {"sample": sample}, {"pass@1": is_correct}


FORMAT = LogFormat(
    "LiveCodeBench",
    ("*.json", "*.jsonl"),
    lambda source: {"question_id", "graded_list"} <= source.fields.keys(),
    read_livecodebench,
)
