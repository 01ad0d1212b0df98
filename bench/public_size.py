#!/usr/bin/env python3
"""Measure the typical saving on real cloud-init files of 4 kB and more, beside Terraform's `base64gzip`.

Usage: PATH="$(tests/interop/tools/install-consumers):$PATH" bench/public_size.py target/release/userdata FOLDER...
The folders are checkouts of public repositories. Nothing in them is run.
"""

from __future__ import annotations

import base64
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

LEAST_BYTES = 4000
FLAGS = [[], ["--minify"], ["--minify", "--minify-scripts"]]


def output(*command: str | Path, stdin: bytes = b"") -> bytes:
    return subprocess.run(command, input=stdin, capture_output=True, check=False).stdout


def files(userdata: str, folders: list[str]) -> list[Path]:
    """One file for each distinct text."""
    sites = json.loads(output(userdata, "validate", "--format=json", *folders))["sites"]
    paths = {Path(site["file"]) for site in sites if site["line"] == 1 and site["kind"] in ("cloud-config", "script")}
    distinct = {path.read_bytes(): path for path in sorted(paths)}
    return [path for text, path in distinct.items() if len(text) >= LEAST_BYTES]


def terraforms_size(path: Path) -> int:
    with tempfile.TemporaryDirectory() as empty:
        call = f"base64gzip(file({json.dumps(str(path.resolve()))}))"
        return len(base64.b64decode(output("terraform", f"-chdir={empty}", "console", stdin=call.encode())))


def main(userdata: str, *folders: str) -> None:
    rows = []
    for path in files(userdata, list(folders)):
        sizes = [len(output(userdata, "pack", "--gzip", *flags, path)) for flags in FLAGS]
        # A template is not packed until it is rendered.
        if all(sizes):
            peer = terraforms_size(path)
            rows.append([size / peer for size in sizes])
    print(f"{len(rows)} files\n\n| `pack --gzip` with | Geometric mean | Median |\n|---|--:|--:|")
    for flags, ratios in zip(FLAGS, zip(*rows, strict=True), strict=True):
        mean, median = statistics.geometric_mean(ratios), statistics.median(ratios)
        print(f"| {' '.join(f'`{flag}`' for flag in flags) or 'nothing more'} | {mean:.2f} | {median:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
