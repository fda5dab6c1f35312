"""The seed from which every benchmark draws the shape and the content of its input."""

import os
import random
import string

# A variable, since realgain's and the peer's processes must draw the same input.
SEED_VARIABLE = "BENCHMARK_SEED"
NON_WORDS = ["=", "\n", "\\frac{1}{2}", "12", '"', "\N{MULTIPLICATION SIGN}"]


def create_rng(name):
    """Return a generator for the input `name`, under the seed of this run."""
    return random.Random(f"{os.environ.get(SEED_VARIABLE, 0)}/{name}")


def draw_item_ids(rng, count):
    """Return `count` distinct ids from `rng`, in one of the forms that harnesses use."""
    template = rng.choice(["{0}", "question-{0}", "test/algebra/{0}.json", "{1:032x}"])
    return [template.format(index, rng.getrandbits(128)) for index in range(count)]


def create_text_sampler(rng):
    """Return a function that draws from `rng` a text of a given length: Zipf's words, line breaks, LaTeX."""
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 8))) for _ in range(5000)]
    words[5:5] = NON_WORDS
    corpus = " ".join(rng.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=400_000))

    def draw_text(length):
        start = rng.randrange(len(corpus) - length)
        return corpus[start : start + length]

    return draw_text
