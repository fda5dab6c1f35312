"""The generate job in vLLM's environment, with no GPU. `make image` builds one like vLLM's container."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import require_resource
from support import REPOSITORY, replace_in_file, save_tiny_model, write_files

from realgain.entries.functions import PACKAGE_DIRECTORY
from realgain.pipeline.import_graph import find_sources
from realgain.pipeline.settings import VLLM_TUNING_OPTIONS

SOURCES = [
    *find_sources(PACKAGE_DIRECTORY / "jobs/launch.py", PACKAGE_DIRECTORY / "jobs/generate.py"),
    PACKAGE_DIRECTORY / "__init__.py",
]
HOST_CHECK = REPOSITORY / "scripts/check_vllm_host.py"


@pytest.fixture(scope="module")
def image():
    prefix = REPOSITORY / ".venv-image"
    require_resource((prefix / "installed").exists(), "needs `make image`")
    return prefix


def run_python(prefix, *arguments, **options):
    environment = os.environ | {
        "PYTHONPATH": str(PACKAGE_DIRECTORY.parent),
        "VLLM_LOGGING_STREAM": "ext://sys.stderr",
    }
    # Importing vLLM's several thousand modules is slow without bytecode.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    argv = [prefix / "bin/python", *arguments]
    result = subprocess.run(argv, env=environment, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_linter_checks_the_generate_job_as_python_3_12():
    ruff = Path(sys.executable).with_name("ruff")
    for source in SOURCES:
        argv = [ruff, "check", "--stdin-filename", source, "--no-cache", "-"]
        newer_syntax = "try:\n    pass\nexcept KeyError, OSError:\n    pass\n"
        result = subprocess.run(argv, input=newer_syntax, cwd=REPOSITORY, capture_output=True, text=True)
        assert "Python 3.12" in result.stdout, source


@pytest.mark.xdist_group("image")
def test_vllm_accepts_our_engine_arguments_and_sampling_parameters(image, tmp_path):
    save_tiny_model(tmp_path / "base", max_position_embeddings=512)
    replace_in_file(tmp_path / "base/generation_config.json", "{", '{"repetition_penalty": 1.3,')
    write_files(tmp_path, {"lora/adapter_config.json": '{"r": 4, "rank_pattern": {"q_proj": 20}}'})
    model = {"folder": str(tmp_path / "base"), "lora": {"folder": str(tmp_path / "lora")}}
    sampling = {"temperature": 0.7, "top_p": 0.9, "top_k": 0, "max_tokens": 9, "stop": list("abcde")}
    request = json.dumps([model, sampling | {"choices": ["A", "B"]}, VLLM_TUNING_OPTIONS])
    prefix = Path(os.environ.get("REALGAIN_VLLM", image))
    result = json.loads(run_python(prefix, Path(__file__).with_name("vllm_contract.py"), input=request))

    assert f"vllm=={result.pop('version')}" in (REPOSITORY / "envs/gpu.txt").read_text().split()
    assert result == sampling | {
        "seed": 2**60 - 1,
        "stop_token_ids": [2],
        "logprob_token_ids": [49, 50],
        "max_model_len": 512,
        "checkpoint_defaults": {},
        "tensor_parallel_size": 2,
        "max_lora_rank": 32,
        "unknown_options": [],
    }


@pytest.mark.xdist_group("image")
def test_the_generate_job_runs_on_python_3_12_where_realgain_is_not_installed(image, project):
    modules = [
        ".".join(source.relative_to(PACKAGE_DIRECTORY.parent).with_suffix("").parts) for source in SOURCES
    ]
    script = f"import sys, {', '.join(modules)}; print(sys.version_info[:2])"
    assert run_python(image, "-c", script) == "(3, 12)\n"

    save_tiny_model(project.write_generate_entry({"environment": "image"}) / "checkpoint")
    project.run("demo", environments=json.dumps({"image": {"prefix": str(image)}}))
    (row,) = project.read_rows("demo/generate/ask.jsonl")
    assert row["engine"].partition("torch ")[2].split("+")[0].split(",")[0] in [
        pin.removeprefix("torch==") for pin in (REPOSITORY / "envs/gpu.txt").read_text().split()
    ]


@pytest.mark.parametrize(
    ("driver", "message"), [("570.86.15", "this machine has 570.86.15"), ("580.65.06", "")]
)
def test_the_driver_is_checked_before_installing(tmp_path, driver, message):
    write_files(tmp_path, {"nvidia-smi": f"#!/bin/sh\necho {driver}; echo {driver}"})
    (tmp_path / "nvidia-smi").chmod(0o755)
    argv = [sys.executable, HOST_CHECK]
    result = subprocess.run(argv, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert (result.returncode, message in result.stderr) == (bool(message), True)


def test_glibc_is_checked_before_installing():
    check_glibc = runpy.run_path(str(HOST_CHECK))["check_glibc"]
    assert "has glibc 2.28" in check_glibc("glibc", "2.28")
    assert "has no glibc" in check_glibc("", "")
    assert check_glibc("glibc", "2.31") is None
