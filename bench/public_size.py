#!/usr/bin/env python3
"""Measure the typical saving on real files of 4 kB and more, beside what people use today.

Usage: PATH="$(tests/interop/tools/install-consumers):$PATH" bench/public_size.py USERDATA FOLDER...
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
from urllib.parse import unquote_to_bytes

import corpus
import size

LEAST_BYTES = 4000
FLAGS = [[], ["--minify"], ["--minify", "--minify-scripts"]]


def output(*command: str | Path, stdin: bytes = b"") -> bytes:
    return subprocess.run(command, input=stdin, capture_output=True, check=False).stdout


def files(userdata: str, folders: tuple[str, ...], kinds: tuple[str, ...]) -> list[Path]:
    """One file for each distinct text."""
    sites = json.loads(output(userdata, "validate", "--format=json", *folders))["sites"]
    paths = {Path(site["file"]) for site in sites if site["line"] == 1 and site["kind"] in kinds}
    return list({path.read_bytes(): path for path in sorted(paths)}.values())


def terraforms_size(path: Path) -> int:
    with tempfile.TemporaryDirectory() as empty:
        call = f"base64gzip(file({json.dumps(str(path.resolve()))}))"
        return len(base64.b64decode(output("terraform", f"-chdir={empty}", "console", stdin=call.encode())))


def cloud_init_ratios(userdata: str, path: Path) -> list[float] | None:
    if path.stat().st_size < LEAST_BYTES:
        return None
    sizes = [len(output(userdata, "pack", "--gzip", *flags, path)) for flags in FLAGS]
    # A template, or a file with an error, is not packed.
    if not all(sizes):
        return None
    peer = terraforms_size(path)
    return [ours / peer for ours in sizes]


def as_butane_writes(translated: bytes) -> bytes:
    """Our translation leaves files uncompressed, where Butane takes the shortest spelling of each."""
    config = json.loads(translated)
    for file in config.get("storage", {}).get("files", []):
        contents = file.get("contents", {})
        head, _, body = contents.get("source", "").partition(",")
        if head.startswith("data:") and not contents.get("compression"):
            data = base64.b64decode(unquote_to_bytes(body)) if head.endswith(";base64") else unquote_to_bytes(body)
            contents |= corpus.as_butane_writes(data)
    return json.dumps(config, separators=(",", ":")).encode()


def ignition_ratios(userdata: str, path: Path) -> list[float] | None:
    translated = output(userdata, "pack", "--raw", path)
    if not translated:
        return None
    config = as_butane_writes(translated)
    if len(config) < LEAST_BYTES:
        return None
    peer = min(len(config), len(size.gzip_wrapper(config)))
    return [len(output(userdata, "compress", *flags, stdin=config)) / peer for flags in ([], ["--minify-scripts"])]


def print_rows(names: list[str], rows: list[list[float] | None]) -> None:
    for name, ratios in zip(names, zip(*filter(None, rows), strict=True), strict=False):
        figures = [statistics.median(ratios), min(ratios), max(ratios)]
        print(f"| {name} | {len(ratios)} |", " | ".join(f"{1 - ratio:.0%}" for ratio in figures), "|")


def main(userdata: str, *folders: str) -> None:
    print("| Job | Files | Median saving | Best | Worst |\n|---|--:|--:|--:|--:|")
    print_rows(
        ["cloud-init, `pack --gzip`", "with `--minify`", "with `--minify --minify-scripts`"],
        [cloud_init_ratios(userdata, path) for path in files(userdata, folders, ("cloud-config", "script"))],
    )
    print_rows(
        ["Ignition, `compress`", "with `--minify-scripts`"],
        [ignition_ratios(userdata, path) for path in files(userdata, folders, ("butane", "ignition"))],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
