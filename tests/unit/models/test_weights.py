"""The identity and the validation of a local checkpoint."""

import shutil

import pytest

from realgain.errors import Refusal
from realgain.models.interface import Model
from realgain.models.weights import fetch_weights


def test_local_weights_are_identified_by_their_content(tmp_path):
    (directory := tmp_path / "model").mkdir()
    (directory / "config.json").write_text("{}")
    (directory / "model.safetensors").write_text("one")
    first = fetch_weights(Model(folder=str(directory)))
    assert fetch_weights(Model(folder=str(shutil.copytree(directory, tmp_path / "copy")))).key == first.key
    (directory / "model.safetensors").write_text("other")
    assert fetch_weights(Model(folder=str(directory))).key != first.key
    with pytest.raises(Refusal, match="overwritten during this run"):
        first.require_unchanged()


def test_a_directory_without_its_config_is_rejected(tmp_path):
    (tmp_path / "adapter_config.json").write_text("{}")
    with pytest.raises(Refusal, match=r"no config\.json in .*A LoRA adapter goes under `lora`"):
        fetch_weights(Model(folder=str(tmp_path)))
    (tmp_path / "adapter_config.json").rename(tmp_path / "config.json")
    with pytest.raises(Refusal, match=r"no adapter_config\.json in"):
        fetch_weights(Model(folder=str(tmp_path), lora={"folder": str(tmp_path)}))
