#!/usr/bin/env python3
"""Time whole processes beside the peers, and print the tables of docs/performance.md.

Usage: PATH="$(tests/interop/tools/install-consumers):$PATH" bench/speed.py USERDATA
Needs hyperfine and GNU time.
"""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import corpus


class Timing(NamedTuple):
    """In milliseconds: the median wall time, and the mean time of the CPU in the program and in the kernel."""

    wall: float
    cpu: float


def timing(command: str, runs: int | None = None) -> Timing:
    """Without a shell. With no number of runs, there are at least seven, and more to fill three seconds."""
    flags = ["-N", "-i", "--warmup=1", f"--runs={runs}" if runs else "--min-runs=7", "--export-json=times.json"]
    subprocess.run(["hyperfine", *flags, command], check=True, capture_output=True)
    (result,) = json.loads(Path("times.json").read_text())["results"]
    return Timing(result["median"] * 1000, (result["user"] + result["system"]) * 1000)


def milliseconds(command: str) -> float:
    return timing(command).wall


def megabytes(command: str) -> float:
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *shlex.split(command)], capture_output=True, check=False)
    return int(done.stderr.splitlines()[-1]) / 1024


def unwrapped(name: str) -> str:
    """The program behind one of the consumers' shell wrappers, whose start would count against a fast peer."""
    return shlex.split(Path(shutil.which(name) or name).read_text().splitlines()[1])[1]


def write_inputs() -> list[str]:
    """Write the inputs into the working folder, and give the scripts that add up to 50 KB."""
    typical = (corpus.ROOT / "samples/cloud-init/10-base.yaml").read_text()
    Path("typical.yaml").write_text(typical)
    for name, count in (("small.ign", 5), ("large.ign", 5000)):
        files = {f"{number:04}-file": f"name = worker-{number}\nport = {number}\n" for number in range(count)}
        Path(name).write_text(json.dumps(json.loads(corpus.ignition(files, {})), indent=2))
    for number in range(10_000):
        path = Path(f"tree/{number // 100}/{number}.yaml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{typical}hostname: node-{number}\n")
    scripts: corpus.Files = {}
    for name, text in corpus.take(corpus.load_pools().scripts, 40, 3000, 8000).items():
        if sum(map(len, scripts.values())) < 50_000:
            scripts[name] = text
            Path(name).write_text(text)
    return list(scripts)


def main(userdata: str) -> None:
    scripts = write_inputs()
    schema, validate = "cloud-init-schema -c typical.yaml", unwrapped("ignition-validate")
    make_mime = "make-mime " + " ".join(f"-a {name}:x-shellscript" for name in scripts)
    cases = [
        ("a typical cloud-config", "validate typical.yaml", "cloud-init schema", schema),
        ("an Ignition config of 5 files", "validate small.ign", "ignition-validate", f"{validate} small.ign"),
        ("an Ignition config of 5,000 files", "validate large.ign", "ignition-validate", f"{validate} large.ign"),
        ("50 KB of scripts", f"validate {' '.join(scripts)}", "shellcheck", f"shellcheck {' '.join(scripts)}"),
        ("`pack` of 50 KB", f"pack {' '.join(scripts)}", "make-mime", make_mime),
        ("`pack --gzip` of 50 KB", f"pack --gzip {' '.join(scripts)}", "make-mime", make_mime),
    ]
    print("| Job | Ours, ms | Ours, MB | Peer | Peer, ms | Times faster | By CPU time |")
    print("|---|--:|--:|---|--:|--:|--:|")
    for job, arguments, peer, peer_command in cases:
        command = f"{userdata} {arguments}"
        for each in (command, peer_command):
            done = subprocess.run(shlex.split(each), check=False, capture_output=True)
            if done.returncode > (1 if peer == "shellcheck" else 0):
                sys.exit(f"{each} failed: {done.stderr!r}")
        ours, theirs = timing(command), timing(peer_command)
        ratios = f"{theirs.wall / ours.wall:.1f} | {theirs.cpu / ours.cpu:.1f}"
        print(f"| {job} | {ours.wall:.1f} | {megabytes(command):.0f} | `{peer}` | {theirs.wall:.1f} | {ratios} |")
    many = f"{userdata} validate tree"
    print(f"\n10,000 cloud-configs take {milliseconds(many):.0f} ms and {megabytes(many):.0f} MB.")
    print(f"Starting `true` takes {milliseconds('true'):.1f} ms.")


if __name__ == "__main__":
    program = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(program)
