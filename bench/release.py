#!/usr/bin/env python3
"""Time a build beside an earlier one, and show that replaying a boot is linear.

Usage: bench/release.py USERDATA EARLIER_BUILD
Needs hyperfine and GNU time.
"""

from __future__ import annotations

import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import speed

ROUNDS = 5
STEPS: dict[str, Callable[[int], str]] = {
    "files with owners": lambda n: (
        "#cloud-config\nwrite_files:\n" + "".join(f"- {{path: /srv/{i}/a, owner: u{i}}}\n" for i in range(n))
    ),
    "accounts": lambda n: "#cloud-config\nusers:\n" + "".join(f"- {{name: u{i}, groups: g{i}}}\n" for i in range(n)),
    "commands": lambda n: "#!/bin/sh\n" + "".join(f"mkdir /srv/{i}\n" for i in range(n)),
}


def main(ours: str, earlier: str) -> None:
    speed.write_inputs()
    print("| Job | This build, ms | Earlier build, ms | Ratio |\n|---|--:|--:|--:|")
    for job, path in [("a typical cloud-config", "typical.yaml"), ("10,000 cloud-configs", "tree")]:
        # The two take turns, so that a busy moment counts against both.
        rounds = [[speed.milliseconds(f"{each} validate {path}") for each in (ours, earlier)] for _ in range(ROUNDS)]
        new, old = (statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"| {job} | {new:.1f} | {old:.1f} | {new / old:.2f} |")
    print("\n| Steps | 10,000: ms | 100,000: ms | Ratio |\n|---|--:|--:|--:|")
    for name, make in STEPS.items():
        times = []
        for count in (10_000, 100_000):
            Path("steps").write_text(make(count))
            times.append(speed.milliseconds(f"{ours} validate steps"))
        print(f"| {name} | {times[0]:.0f} | {times[1]:.0f} | {times[1] / times[0]:.1f} |")


if __name__ == "__main__":
    programs = [str(Path(name).resolve()) for name in sys.argv[1:3]]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(*programs)
