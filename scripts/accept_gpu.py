"""Acceptance test of a GPU machine: run a model of known accuracy, and exit 3 if the interval excludes it.

python scripts/accept_gpu.py [KEY=VALUE ...]

The arguments are the pipeline's config. scale=rehearsal runs everything but the GPU and the score.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from realgain.cards.schema import Card
from realgain.utils.formatting import format_with_interval

SCRIPTS_DIRECTORY = Path(__file__).absolute().parent


def main():
    config = {"scale": "full"} | dict(setting.split("=", 1) for setting in sys.argv[1:])
    # A new directory, since cached replies would not test this machine.
    results = Path(tempfile.mkdtemp(prefix="acceptance-", dir=config.get("results"))).absolute()
    config |= {"results": results} | (
        {"mirror": Path(config["mirror"]).absolute()} if "mirror" in config else {}
    )
    (results / "config/entries").mkdir(parents=True)
    (results / "config/entries/acceptance").symlink_to(SCRIPTS_DIRECTORY / "acceptance")
    argv = [Path(sys.executable).with_name("realgain"), "run", "acceptance", "--config", "strict=true"]
    if subprocess.run([*argv, *(f"{key}={value}" for key, value in config.items())], cwd=results).returncode:
        return 2

    card = Card.from_file(results / config["scale"] / "acceptance/card.json")
    (accuracy,) = card.measures
    print(*card.generations["answers"].engines, sep="\n")
    print(
        format_with_interval(accuracy.value, accuracy.ci),
        f"({accuracy.basis}); expected {accuracy.published:.3f}",
    )
    if accuracy.basis != "measured":
        return 0
    is_accepted = accuracy.ci[0] <= accuracy.published <= accuracy.ci[1]
    print("Accepted." if is_accepted else f"Not accepted. The answers are under {results}.")
    return 0 if is_accepted else 3


if __name__ == "__main__":
    sys.exit(main())
