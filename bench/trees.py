#!/usr/bin/env python3
"""Time `pack --file` on trees of small files, beside `tar | gzip -6`.

Usage: bench/trees.py USERDATA
Needs hyperfine.
"""

from __future__ import annotations

import os
import random
import sys
import tempfile
from pathlib import Path

from speed import milliseconds

WORDS = ["listen", "server", "root", "location", "proxy_pass", "timeout", "workers", "log", "include", "upstream"]


def write_tree(top: Path, count: int) -> None:
    """Files of 5 to 40 lines, fifty to a folder. Every twentieth is binary."""
    dice = random.Random(count)
    for number in range(count):
        lines = (f"{dice.choice(WORDS)} = {dice.randrange(10_000)}\n" for _ in range(dice.randrange(5, 41)))
        path = top / str(number // 50) / f"{number}.conf"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes("".join(lines).encode() if number % 20 else dice.randbytes(400))


def main(userdata: str) -> None:
    counts = (1000, 10_000)
    for count in counts:
        write_tree(Path(str(count)), count)
    peer = [milliseconds(f"sh -c 'tar -c {count} | gzip -6'") for count in counts]
    print("| Command | 1,000 files, ms | Times `tar` | 10,000 files, ms | Ratio |\n|---|--:|--:|--:|--:|")
    print(f"| `tar -c \\| gzip -6` | {peer[0]:.0f} | 1 | {peer[1]:.0f} | {peer[1] / peer[0]:.1f} |")
    for flags in ("", " --for ignition", " --gzip"):
        small, large = (milliseconds(f"{userdata} pack --file {count}:/opt/tree{flags}") for count in counts)
        print(f"| `pack --file{flags}` | {small:.0f} | {small / peer[0]:.1f} | {large:.0f} | {large / small:.1f} |")


if __name__ == "__main__":
    program = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(program)
