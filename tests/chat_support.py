"""A conversation, and the request that a generate step builds from a row."""

from realgain.models.generation_spec import GenerationSpec
from realgain.models.interface import Sampling

CONVERSATION = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "What's 1 + 1?"},
    {"role": "assistant", "content": "2"},
    {"role": "user", "content": "And twice that?"},
]


def build_request(template, **row):
    unused = dict.fromkeys(("system_prompt", "reward_for", "images", "batch_size"))
    names = dict.fromkeys(("version", "answered_by", "image_directory"), "model")
    spec = GenerationSpec(
        row_files=[], prompt=template, sampling=Sampling(), samples=1, seed=0, subsamples=[], **unused | names
    )
    return spec.build_requests([row])[0][1]
