"""Runs our program and the real consumers in a scratch folder. `tests/run` provides both."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
USERDATA = os.environ.get("USERDATA", str(ROOT / "target/debug/userdata"))
SAMPLES = ROOT / "samples"


class Bench:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def run(self, *command, code=0):
        done = subprocess.run(list(map(str, command)), cwd=self.folder, capture_output=True, stdin=subprocess.DEVNULL)
        assert code is None or done.returncode == code, (done.stdout + done.stderr).decode(errors="replace")
        return done

    def ours(self, *arguments, code=0):
        return self.run(USERDATA, *arguments, code=code).stdout

    def rules(self, payload):
        report = json.loads(self.ours("validate", "--format=json", self.write("checked", payload), code=None))
        return [found["rule"] for found in report["diagnostics"]]

    def cloud_init(self, payload, *flags, reader="cloud-init-sees"):
        return json.loads(self.run(reader, self.write("seen", payload), *flags, code=None).stdout)

    def ignition(self, payload):
        return json.loads(self.run("ignition-sees", self.write("seen", payload)).stdout)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def mime(*parts):
    """A message of parts given as their header lines and body."""
    body = "".join(f"--B\n{headers}\n{text}\n" for headers, text in parts)
    return f"MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n{body}--B--\n"
