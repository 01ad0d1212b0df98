#!/usr/bin/env python3
"""Time `validate` on checkouts of your choice, beside `grep -r`, and print the slowest.

Usage: bench/repositories.py USERDATA CHECKOUT...
Needs hyperfine.
"""

from __future__ import annotations

import os
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

import speed

SHOWN = 5


def main(userdata: Path, checkouts: list[Path]) -> None:
    rows = []
    for checkout in checkouts:
        quoted = shlex.quote(str(checkout))
        # With its output thrown away, grep would stop at a file's first match, unless it has to count.
        commands = (f"{userdata} validate {quoted}", f"grep -rc --exclude-dir=.git user_data {quoted}")
        ours, theirs = (speed.timing(command, runs=3).wall for command in commands)
        rows.append((ours, theirs, checkout.name))
    rows.sort(reverse=True)
    print("| Repository | Ours, ms | `grep -r`, ms |\n|---|--:|--:|")
    for ours, theirs, name in rows[:SHOWN]:
        print(f"| {name} | {ours:.0f} | {theirs:.0f} |")
    slow = sum(ours >= 1000 and ours > 5 * theirs for ours, theirs, _ in rows)
    print(f"\nThe median of {len(rows)} takes {statistics.median(row[0] for row in rows):.0f} ms.")
    print(f"{slow} take a second or more, and over five times as long as `grep -r`.")


if __name__ == "__main__":
    program, *folders = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(program, folders)
