"""The pipeline's config."""

import pytest
import yaml
from support import REPOSITORY

from realgain.errors import Refusal
from realgain.pipeline.settings import Settings


def test_the_bundled_config_shows_the_defaults():
    config = yaml.safe_load((REPOSITORY / "config/config.yaml").read_text())
    assert config == Settings().model_dump(mode="json")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"mirorr": "x"}, r"^config: mirorr: unknown field; did you mean 'mirror'\?$"),
        ({"mirror": "nowhere"}, "^config: mirror: there is no directory nowhere$"),
        ({"vllm": {"quantization": "fp8"}}, "does not change the model"),
        ({"engine": "vlm"}, "there is no engine 'vlm'; did you mean 'vllm'"),
        ({"engine": "reward"}, "there is no engine 'reward'"),
    ],
)
def test_an_invalid_value_is_rejected_by_its_key(config, message):
    with pytest.raises(Refusal, match=message):
        Settings.parse(config)
