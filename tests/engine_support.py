"""Run an engine directly, without the cache."""

from realgain.models.interface import Model, Sampling
from realgain.models.weights import fetch_weights


def fetch_local_weights(directory, **fields):
    return fetch_weights(Model(folder=str(directory), **fields))


def generate_replies(engine, requests, batch_size=None, **sampling):
    replies = {}
    engine.validate_requests(requests, Sampling(**sampling))
    for batch in engine.generate(requests, Sampling(**sampling), batch_size):
        replies |= batch
    return [replies[request] for request in requests]
