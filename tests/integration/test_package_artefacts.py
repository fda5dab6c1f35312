"""Files of packages, through the real pip and npm from an index on loopback, also as sources of a ledger."""

import http.server
import io
import json
import os
import shutil
import socket
import tarfile
import threading
import zipfile
from functools import partial

import pytest
from conftest import require_resource
from ledger_support import PROMPT, PROMPT_SHA256, TARBALL_PIN, WHEEL_PIN, write_ledger_entry
from support import replace_in_file

from realgain.artefacts import packages
from realgain.errors import Refusal
from realgain.jobs.download import download_artefacts


def write_tarball(file, members):
    with tarfile.open(file, "w:gz") as tarball:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                member.size = len(content)
                tarball.addfile(member, io.BytesIO(content))
            else:
                member.type, member.linkname = tarfile.SYMTYPE, str(content)
                tarball.addfile(member)


@pytest.fixture
def package_index(tmp_path, monkeypatch):
    """An index for pip and npm, which see no other configuration. Any package code would create `marker`."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            server.paths.append(self.path)

    (root := tmp_path / "index").mkdir()
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root))
    url = f"http://127.0.0.1:{server.server_port}"
    server.paths, server.marker, server.root = [], tmp_path / "marker", root
    marker_script = f"open({str(server.marker)!r}, 'w')\n".encode()

    for directory in ("simple/judge", "simple/source", "@lab"):
        (root / directory).mkdir(parents=True)
    with zipfile.ZipFile(root / "simple/judge/judge-1.10-py3-none-any.whl", "w") as wheel:
        for name, content in {
            "judge/prompt.txt": PROMPT,
            "judge/__init__.py": marker_script,
            "judge.pth": marker_script,
        }.items():
            wheel.writestr(name, content)
        metadata = (
            "Metadata-Version: 2.1\nName: judge\nVersion: 1.10\nRequires-Dist: source\nRequires-Python: <3\n"
        )
        wheel.writestr("judge-1.10.dist-info/METADATA", metadata)
        wheel.writestr("judge-1.10.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    for name, version in (("judge", "1.10"), ("source", "1.0")):
        members = {"setup.py": marker_script, "judge/prompt.txt": PROMPT}
        write_tarball(
            root / f"simple/{name}/{name}-{version}.tar.gz",
            {f"{name}-{version}/{path}": content for path, content in members.items()},
        )

    hooks = ("preinstall", "install", "postinstall", "prepare", "prepack", "postpack")
    manifest = {
        "name": "@lab/judge",
        "version": "2.0.0",
        "scripts": dict.fromkeys(hooks, f"touch {server.marker}"),
    }
    members = {"package.json": json.dumps(manifest).encode(), "link.txt": root, "prompt.txt": PROMPT}
    write_tarball(root / "judge.tgz", {f"package/{path}": content for path, content in members.items()})
    versions = {"2.0.0": manifest | {"dist": {"tarball": f"{url}/judge.tgz"}}}
    (root / "@lab/judge").write_text(json.dumps({"name": "@lab/judge", "versions": versions}))

    for name in [name for name in os.environ if name.lower().startswith(("pip_", "npm_config_"))]:
        monkeypatch.delenv(name)
    settings = {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_INDEX_URL": f"{url}/simple",
        "PIP_NO_CACHE_DIR": "1",
        # Not even a user's preference for source distributions may bring one.
        "PIP_NO_BINARY": ":all:",
        "npm_config_registry": url,
        "npm_config_cache": tmp_path / "npm-cache",
        "npm_config_userconfig": tmp_path / "no-user-npmrc",
        "npm_config_globalconfig": tmp_path / "no-global-npmrc",
        "npm_config_noproxy": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    assert not server.marker.exists()


@pytest.fixture
def npm():
    require_resource(shutil.which("npm"), "needs npm")


def download_pins(directory, strict=False, online=True, mirror=None, **pins):
    """Download `pins`, and return the reason for each artefact that is unavailable."""
    manifest = directory / "manifest.json"
    download_artefacts(
        manifest, pins, str(directory / "mirror"), mirror, "unused" if online else None, strict
    )
    return json.loads(manifest.read_text())["unavailable"]


def list_files(directory):
    return {str(file.relative_to(directory)) for file in directory.rglob("*") if file.is_file()}


def test_a_version_is_downloaded_once_and_only_the_named_files_are_kept(package_index, npm, tmp_path):
    pins = {"a": WHEEL_PIN, "b": WHEEL_PIN | {"path": "judge/__init__.py", "sha256": None}}
    pins |= {"c": TARBALL_PIN, "d": TARBALL_PIN | {"path": "package.json", "sha256": None}}
    assert download_pins(tmp_path, **pins) == {}
    assert list_files(tmp_path / "mirror") == {
        "pypi/judge/1.10/judge/prompt.txt",
        "pypi/judge/1.10/judge/__init__.py",
        "npm/@lab/judge/2.0.0/prompt.txt",
        "npm/@lab/judge/2.0.0/package.json",
    }
    archives = [path.rpartition(".")[2] for path in package_index.paths if path.endswith(("whl", "gz"))]
    assert sorted(archives) == ["tgz", "whl"]

    package_index.paths.clear()
    assert download_pins(tmp_path / "elsewhere", mirror=str(tmp_path / "mirror"), **pins) == {}
    assert "download=false" in download_pins(tmp_path / "offline", online=False, a=WHEEL_PIN)["a"]
    assert package_index.paths == []


def test_a_source_distribution_is_never_taken(package_index, tmp_path):
    pin = WHEEL_PIN | {"package": "pypi:source", "version": "1.0"}
    assert download_pins(tmp_path, a=pin, b=pin) == dict.fromkeys(
        "ab", "pip could not download it as a wheel"
    )
    assert package_index.paths == ["/simple/source/"]


def test_no_index_and_no_client(package_index, npm, tmp_path, monkeypatch):
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        for name in ("PIP_INDEX_URL", "npm_config_registry"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{unused_socket.getsockname()[1]}")
        assert download_pins(tmp_path, a=WHEEL_PIN, b=TARBALL_PIN).keys() == {"a", "b"}
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Refusal, match=r"2\.0\.0/prompt\.txt.*npm is not installed"):
        download_pins(tmp_path, strict=True, a=TARBALL_PIN)


@pytest.mark.parametrize(
    ("pin", "limit", "message"),
    [
        (WHEEL_PIN | {"sha256": "0" * 64}, None, "wrong checksum"),
        (WHEEL_PIN | {"path": "prompt.txt"}, None, r"pypi:judge 1\.10 has no file prompt\.txt"),
        (TARBALL_PIN | {"path": "link.txt"}, None, r"has no file link\.txt"),
        (WHEEL_PIN, "MAX_MEMBER_BYTES", "more than the limit"),
        (TARBALL_PIN, "MAX_MEMBER_BYTES", "more than the limit"),
        (TARBALL_PIN, "MAX_TARBALL_BYTES", "more than the limit"),
    ],
)
def test_a_wrong_pin_or_a_huge_file_is_an_error(
    package_index, npm, tmp_path, monkeypatch, pin, limit, message
):
    if limit:
        monkeypatch.setattr(packages, limit, len(PROMPT) - 1)
    with pytest.raises(Refusal, match=message):
        download_pins(tmp_path, a=pin)
    assert list_files(tmp_path / "mirror") == set()


def test_a_ledger_counts_only_while_every_claim_is_verified(package_index, project):
    project.environment = dict(os.environ)
    directory = write_ledger_entry(project.directory / "config/entries/demo")

    def read_counts():
        return [
            (measure["value"], measure["basis"]) for measure in project.read_card("demo")["measures"].values()
        ]

    project.run("demo")
    assert read_counts() == [(None, None), (2, "quoted"), (None, None)]
    assert project.read_card("demo")["measures"]["all"]["requires"] == ["the package pypi:judge 1.10"]

    project.run("demo", download="true")
    assert read_counts() == [(3, "measured"), (1, "derived"), (0, "derived")]
    page = (project.directory / "results/demo/card.html").read_text()
    assert "Out of 2 claims labelled scores. The labels are by a test" in page
    assert "<code>pypi:judge/judge/prompt.txt</code> at <code>1.10</code>" in page

    replace_in_file(directory / "book.yaml", "0.50", "0.500")
    for _ in range(2):
        assert "the claim 'mark' quotes '0.500', which is not in 'prompt'" in project.run_expecting_error(
            "demo"
        )
    replace_in_file(directory / "book.yaml", "0.500", "0.50")
    replace_in_file(directory / "notes.txt", "Look", "Glance")
    for _ in range(2):
        assert "the source 'notes' has the wrong checksum" in project.run_expecting_error("demo")
    replace_in_file(
        directory / "book.yaml", f"prompt.txt, sha256: {PROMPT_SHA256}", f"prompt.txt, sha256: {'f' * 64}"
    )
    assert "judge/prompt.txt has the wrong checksum" in project.run_expecting_error("demo")
