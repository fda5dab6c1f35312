"""A cache writer that worker processes can import, which a test module is not."""

import random

from support import COMMIT

from realgain.models.generation_cache import GenerationCache
from realgain.models.interface import Reply, Request, Sampling
from realgain.models.weights import Weights

HUB_WEIGHTS = Weights("lab/model", f"hub-{COMMIT}", folder="there")


def write_in_random_order(root, name):
    requests = [Request(str(n), None) for n in range(200)]
    cache = GenerationCache(root, HUB_WEIGHTS, Sampling(), requests)
    for request in random.Random(name).sample(requests, 200):
        cache.add_batch({request: Reply(name, "", "stop", 1, 1, {}, "echo")})
        cache.refresh()
    return cache
