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

FILES = 100_000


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


def write_mistakes() -> None:
    """Every file is user-data and has a finding, which is the most that a report must hold for so many files."""
    for number in range(FILES):
        path = Path(f"mistakes/{number // 100}/{number}.yaml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#cloud-config\nhostname: node-{number}\npackages: [nginx]\nruncmds: [date]\n")


def main(userdata: str) -> None:
    write_tree()
    write_mistakes()
    stack = corpus.ROOT / "samples/hosts/stack.yaml"
    cases = [
        ("a CloudFormation template", stack, "cfn-lint", f"cfn-lint {stack}"),
        ("100,000 mixed files", "tree", "grep -r", "grep -rc user_data tree"),
        ("100,000 cloud-configs, each with a finding", "mistakes", "grep -r", "grep -rc user_data mistakes"),
        ("the same as JSON", "--format json mistakes", "grep -r", "grep -rc user_data mistakes"),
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
