"""Validation of a pin that names a file of a package."""

import pytest
from ledger_support import TARBALL_PIN, WHEEL_PIN
from support import COMMIT

from realgain.artefacts.pin import Artefact


@pytest.mark.parametrize(
    "pin",
    [
        *(
            WHEEL_PIN | {"package": f"pypi:{name}"}
            for name in ("", "-e.", "../a", "a[b]", "a @ file:b", "a\n", "é")
        ),
        *(WHEEL_PIN | {"version": version} for version in ("", "1.*", "1.0.zip", "1 --pre", "..", "latest")),
        *(
            TARBALL_PIN | {"package": f"npm:{name}"}
            for name in ("lab/judge", "--a", "@lab/..", "a.tgz", "git:a")
        ),
        *(
            TARBALL_PIN | {"version": version}
            for version in ("2", "^2.0.0", "2.0.0-a.tgz", "file:.", "npm:a@1.0.0")
        ),
        *(WHEEL_PIN | {"path": path} for path in ("../a", "/a", ".", "")),
        WHEEL_PIN | {"package": "judge"},
        WHEEL_PIN | {"version": None},
        WHEEL_PIN | {"repo": "a/b", "commit": COMMIT},
        {"repo": "a/b", "path": "c"},
    ],
    ids=str,
)
def test_a_pin_names_one_file_of_one_release(pin):
    with pytest.raises(ValueError, match=r"give |write the package"):
        Artefact(**pin)
