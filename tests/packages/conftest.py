"""What the tests of installing share. `tests/run` builds the packages first, and provides the tools."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ROOT / "target/packages"
# The build of `cargo test`, whose bytes `tests/cli/golden.rs` pins.
REFERENCE = ROOT / "target/debug/userdata"
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]


def run(*command, cwd=None, code=0, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, input=b"")
    assert done.returncode == code, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout


def commit_all(folder):
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "test"]):
        run(*GIT, *step, cwd=folder)


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The checkout as it stands, committed to a repository outside it."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.decode().split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    commit_all(folder)
    return folder


@pytest.fixture(scope="session")
def quick_builds():
    """Builds from source share their dependencies, and are not optimised."""
    return {
        "CARGO_TARGET_DIR": ROOT / "target/installs",
        "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
        "CARGO_PROFILE_RELEASE_LTO": "off",
        "CARGO_PROFILE_RELEASE_CODEGEN_UNITS": "16",
    }
