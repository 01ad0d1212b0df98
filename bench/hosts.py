#!/usr/bin/env python3
"""Time host files beside cfn-lint, and a mixed tree beside `grep -r`.

Usage: bench/hosts.py USERDATA
Needs hyperfine, GNU time and cfn-lint.
"""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

import corpus
import speed

FILES = 20_000


def write_tree() -> None:
    """One file in fifty has user-data. The rest are program source, pages, manifests and other Terraform."""
    samples = corpus.ROOT / "samples"
    with_user_data = [samples / "hosts/stack.yaml", samples / "cloud-init/10-base.yaml"]
    others = [
        corpus.ROOT / "src/payload/provider.rs",
        corpus.ROOT / "docs/size.md",
        samples / "ci/github-actions.yml",
        samples / "terraform/module/variables.tf",
        samples / "cloud-init/30-install.sh",
    ]
    for number in range(FILES):
        source = with_user_data[number // 50 % 2] if number % 50 == 0 else others[number % len(others)]
        path = Path(f"tree/{number // 20}/{number}{source.suffix}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source.read_bytes())


def main(userdata: str) -> None:
    write_tree()
    stack = corpus.ROOT / "samples/hosts/stack.yaml"
    cases = [
        ("a CloudFormation template", stack, "cfn-lint", f"cfn-lint {stack}"),
        ("20,000 mixed files", Path("tree"), "grep -r", "grep -rc user_data tree"),
    ]
    print("| Job | Ours, ms | Ours, MB | Peer | Peer, ms |\n|---|--:|--:|---|--:|")
    for job, path, peer, peer_command in cases:
        command = f"{userdata} validate {path}"
        ours, theirs = speed.milliseconds(command), speed.milliseconds(peer_command)
        print(f"| {job} | {ours:.1f} | {speed.megabytes(command):.0f} | `{peer}` | {theirs:.1f} |")


if __name__ == "__main__":
    program = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(program)
