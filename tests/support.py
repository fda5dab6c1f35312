"""Small projects and tables for tests to work on."""

import json
import os
import pickle
import random
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from realgain.cli.main import main
from realgain.entries import call
from realgain.entries.prose import Passage
from realgain.models.interface import Model
from realgain.models.prompts import PromptTokenizer
from realgain.models.weights import fetch_weights
from realgain.scores.table import build_score_table
from realgain.utils.files import read_rows

REPOSITORY = Path(__file__).parents[1]
ENTRIES_DIRECTORY = REPOSITORY / "config/entries"
COMMIT = "a" * 40
BASE_MODEL = {"hub": "HuggingFaceTB/SmolLM2-135M", "revision": "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"}
INSTRUCT_MODEL = {
    "hub": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "revision": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
}
VISION_MODEL = {
    "hub": "HuggingFaceTB/SmolVLM-256M-Instruct",
    "revision": "d039ab0d4b9311b617e8ffec1d06c8464364aeb3",
}
MINIMAL_ENTRY = {
    "format_version": 1,
    "title": "A test",
    "summary": "Made by a test.",
    "released": "logs",
    "claims": {"better": {"text": "It got better."}},
    "evaluators": {"tests": {"role": "selection", "type": "fixed", "description": "Unit tests."}},
}
# A job's start, as the progress display prints it to a pipe, or as Snakemake does.
JOB_LINE = re.compile(r"^(?:\[\d+/\d+\]|Job \d+:) (.*)$", re.MULTILINE)
COUNT_ADAPTER = "from realgain.finding import Finding\ndef count(rows): return Finding(value=len(rows))"


def write_entry(directory, adapter=None, **fields):
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "entry.yaml").write_text(yaml.safe_dump(MINIMAL_ENTRY | fields, sort_keys=False))
    if adapter:
        (directory / "adapter.py").write_text(adapter)
    return directory


def load_adapter(entry, module="adapter"):
    return call.load_entry_module(str(ENTRIES_DIRECTORY / entry / f"{module}.py"))


@contextmanager
def edit_entry(directory):
    yield (fields := yaml.safe_load((directory / "entry.yaml").read_text()))
    # A test may remove measures, which takes away the plots and passages that name them.
    for key in ("key_finding", "summary_plots"):
        fields.pop(key, None)
    for owner, key in [
        *((fields, key) for key in ("summary", "procedure", "deviations")),
        *((claim, "note") for claim in fields["claims"].values()),
    ]:
        if isinstance(prose := owner.get(key), list | dict):
            passages = prose if isinstance(prose, list) else [prose]
            owner[key] = [passage for passage in passages if has_its_measures(passage, fields["measures"])]
    (directory / "entry.yaml").write_text(yaml.safe_dump(fields, sort_keys=False))


def has_its_measures(passage, measures):
    passage = Passage.model_validate(passage)
    return {*passage.measures, *passage.without} <= set(measures)


def use_local_artefacts(directory):
    """Each artefact becomes the file of its name in the entry's directory, unless the user may supply it."""
    with edit_entry(directory) as fields:
        for name in [name for name in fields["artefacts"] if name not in fields.get("supplied", ())]:
            suffix = ".json" if fields["artefacts"].pop(name).get("benchmark") == "bbh" else ""
            fields.setdefault("files", {})[name] = name + suffix
    return directory


def run_rehearsal_on_tiny_model(project, directory):
    """Python steps get the tiny model. Generate steps get the stub engine, and its tokenizer checks them."""
    save_tiny_model(directory / "tiny", max_position_embeddings=8192)
    with edit_entry(directory) as fields:
        fields["models"]["small"] = {"folder": "tiny"}
        for step in fields["steps"].values():
            if "rehearsal" in step:
                step["stand_in"] = "small"
    project.use_stub_engine()
    project.run(directory.name, scale="rehearsal")
    project.validate_stub_requests(directory / "tiny")
    return project.read_card(directory.name, "results/rehearsal")


def run_command(capsys, *argv):
    """The exit code, and the JSON; or the message of a refusal."""
    capsys.readouterr()
    status = main([*map(str, argv), "--json", "-"])
    stdout, stderr = capsys.readouterr()
    return status, json.loads(stdout) if stdout else stderr


def run_with_rsi_audit(directory, *argv):
    """The JSON of realgain and of rsi-audit, once they agree on the exit code and the order of keys."""
    argv = [*map(str, argv), "--json"]
    peer = subprocess.run(
        [sys.executable, "-m", "rsi_audit", *argv, directory / "peer.json"], capture_output=True
    )
    assert main([*argv, str(directory / "realgain.json")]) == peer.returncode
    result, peer_result = (
        json.loads((directory / f"{name}.json").read_text()) for name in ("realgain", "peer")
    )
    assert list(result)[: len(peer_result)] == list(peer_result)
    return result, peer_result


def draw_uniform(*key):
    return random.Random(str(key)).random()


def write_files(directory, texts):
    for name, text in texts.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return directory


def save_tiny_model(directory, seed=0, kind="AutoModelForCausalLM", family="llama", **settings):
    """Random weights with SmolLM2's tokenizer: a real checkpoint that costs no time."""
    import torch
    import transformers

    sizes = {
        "hidden_size": 64,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "head_dim": 16,
    }
    sizes |= {
        "num_key_value_heads": 2,
        "vocab_size": 49152,
        "initializer_range": 0.3,
        "tie_word_embeddings": True,
    }
    tokens = {"bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 2}
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(family, **sizes | tokens | settings)
    (model := getattr(transformers, kind).from_config(config)).save_pretrained(directory)
    transformers.AutoTokenizer.from_pretrained(
        INSTRUCT_MODEL["hub"], revision=INSTRUCT_MODEL["revision"]
    ).save_pretrained(directory)
    return model.eval()


def save_stub_model(directory, **config):
    """A checkpoint for the stub engine, whose replies depend on `config`."""
    return write_files(directory, {"config.json": json.dumps(config), "model.safetensors": ""})


def add_compiled_prefix(adapter_directory):
    """Rename an adapter's tensors as saving a model from torch.compile does."""
    from safetensors.torch import load_file, save_file

    file = adapter_directory / "adapter_model.safetensors"
    renamed = {
        key.replace("model.model.", "model._orig_mod.model."): tensor.clone()
        for key, tensor in load_file(file).items()
    }
    save_file(renamed, file)


def replace_in_file(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def copy_source_tree(source, destination):
    """Copy a directory of the repository, without the temporary `.pyc.*` files that other workers rename."""
    return shutil.copytree(source, destination, ignore=shutil.ignore_patterns("*.pyc.*"), dirs_exist_ok=True)


class Project:
    """A working directory in which the pipeline runs, off the network unless a test gives it a server."""

    def __init__(self, directory):
        self.directory = directory
        self.environment = dict(os.environ)
        self.config = {"download": "false"}

    def write_entry(self, name, adapter=None, **fields):
        return write_entry(self.directory / "config/entries" / name, adapter, **fields)

    def write_generate_entry(self, step=None, **fields):
        """Write the entry `demo`, which counts the answers of its step `ask` to one item."""
        ask = {"kind": "generate", "model": "local", "needs": {"rows": "items"}, "prompt": "{{item}}"}
        defaults = {
            "files": {"items": "items.jsonl"},
            "models": {"local": {"folder": "checkpoint"}},
            "steps": {"ask": ask | {"sampling": {"max_tokens": 2}} | (step or {})},
            "measures": {"count": {"title": "N", "function": "adapter.count", "needs": {"rows": "ask"}}},
        }
        directory = self.write_entry("demo", COUNT_ADAPTER, **defaults | fields)
        return write_files(directory, {"items.jsonl": '{"item": "one"}\n'})

    def use_stub_engine(self):
        """Run generate steps on the plugin in tests/plugins."""
        paths = filter(None, [self.environment.get("PYTHONPATH"), str(REPOSITORY / "tests/plugins")])
        self.environment["PYTHONPATH"] = os.pathsep.join(paths)
        self.config["engine"] = "stub"

    def script_models(self, directory, names, api):
        """Let `api.answer` reply for the models `names` of an entry, without one HTTP request a prompt."""
        self.use_stub_engine()
        with edit_entry(directory) as fields:
            for name in names:
                save_stub_model(directory / "stubs" / name, model=name, url=api.url)
                fields.setdefault("models", {})[name] = {"folder": f"stubs/{name}"}
            for step in fields["steps"].values():
                if step["kind"] == "generate":
                    step.pop("resources", None)

    def validate_stub_requests(self, model_directory):
        """Raise a Refusal unless the real engine would accept all that the stub engine was asked."""
        tokenizer = PromptTokenizer(fetch_weights(Model(folder=str(model_directory))))
        for file in self.directory.glob("stub-requests/*"):
            tokenizer.validate_requests(*pickle.loads(file.read_bytes()))

    def copy_entry(self, name):
        return copy_source_tree(ENTRIES_DIRECTORY / name, self.directory / "config/entries" / name)

    def copy_library(self):
        """Run on a copy of the code, which the test is free to edit."""
        copy = self.directory / "copy"
        copy_source_tree(REPOSITORY / "workflow", copy / "workflow")
        shutil.copy(REPOSITORY / "Snakefile", copy)
        self.environment["PYTHONPATH"] = str(copy / "workflow/lib")
        return copy / "workflow/lib/realgain"

    def build_argv(self, *targets, **config):
        settings = [f"{key}={value}" for key, value in (self.config | config).items()]
        return [Path(sys.executable).with_name("realgain"), "run", *targets, "--config", *settings]

    def run(self, *targets, succeeds=True, inside=(), **config):
        process = subprocess.run(
            [*inside, *self.build_argv(*targets, **config)],
            cwd=self.directory,
            env=self.environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert (process.returncode == 0) == succeeds, process.stdout
        self.output = process.stdout
        return set(JOB_LINE.findall(process.stdout)) - {"finished"}

    def run_expecting_error(self, *targets, **config):
        self.run(*targets, succeeds=False, **config)
        assert "Traceback" not in self.output
        (message,) = re.findall(r"realgain: error: (.*)", self.output)
        return message

    def read_rows(self, path):
        return list(read_rows(self.directory / "results" / path))

    def read_cache(self):
        return list(read_rows(*self.directory.glob("results/store/*/*/*.jsonl")))

    def read_card(self, name, root="results"):
        card = json.loads((self.directory / root / name / "card.json").read_text())
        return card | {"measures": {measure["id"]: measure for measure in card["measures"]}}


def make_paired_frame(start, end, **columns):
    """Two versions' scores on the same items. Further columns have one value an item, or one a row."""
    n = len(start)
    rows = {"version": ["start"] * n + ["end"] * n, "item": [*range(n)] * 2, "score": [*start, *end]}
    return pd.DataFrame(rows | {name: np.resize(values, 2 * n) for name, values in columns.items()})


def make_score_table(rows):
    return build_score_table(("scores", pd.DataFrame(rows)))
