#!/usr/bin/env python3
"""Plants a syntax fault in each checked site of some repositories, and in each arm, and counts the unreported.

A site that is listed as `checked` promises that such a fault would be reported. This tool finds the places by the text
alone, so that it shares no mistake with the program. It works on copies, and exits 1 if a fault goes unreported.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Neither can start a line of its language, whatever stands around it.
FAULTS = {"cloud-config": "]", "butane": "]", "script": ";; )", "ignition": "]"}
HEADERS = {
    "cloud-config": re.compile(r"#cloud-config[ \t]*(?=$|\\n|[\"'])"),
    "butane": re.compile(r"variant: \S+"),
    "script": re.compile(r"#! ?/(usr/)?bin/(env )?(ba)?sh\b[ \w-]*"),
    "ignition": re.compile(r"^\s*\{(?![%{#])"),
}
ARM = re.compile(r"^\s*(%\{~?|\{%-?|\{\{-?)\s*(if|else|elif|for|range)\b[^}]*\}+\s*$")
HERE_DOCUMENT = re.compile(r"<<[-~]?\s*\\?['\"]?(\w+)")
# A value may start a few lines below the key that its site is listed at.
LINES_TO_HEADER = 8


@dataclass(frozen=True)
class Plant:
    file: str
    line: int
    """The line that is replaced, from 0."""
    text: str
    place: str


def report(binary: Path, repository: Path) -> dict[str, Any]:
    command = [str(binary), "validate", "--format", "json", "."]
    done = subprocess.run(command, cwd=repository, capture_output=True, check=False)
    parsed: dict[str, Any] = json.loads(done.stdout or '{"sites": [], "diagnostics": []}')
    return parsed


def faults_in(found: dict[str, Any]) -> Counter[str]:
    severe = (one for one in found["diagnostics"] if one["severity"] != "note")
    return Counter(one["file"] for one in severe if re.match("syntax/|shell/syntax", one["rule"]))


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def after_header(line: str, header: re.Match[str], below: str, fault: str) -> str:
    before, after = line[: header.end()], line[header.end() :]
    if after.startswith("\\n"):
        return f"{before}\\n{fault}{after}"
    if after.strip():
        # It is one string of a list of lines.
        return f"{line}\n{line[: header.start()].replace('- - ', '  - ').replace('[', ' ')}{fault}{after}"
    is_alone = not line[: header.start()].strip()
    # In a quoted string of YAML, one line break is only a blank.
    return f"{line}\n\n{indent_of(line if is_alone else below)}{fault}"


def arms(lines: list[str], start: int, is_script: bool) -> Iterator[int]:
    """The lines that open an arm in the text that starts at `start`. In a here-document, nothing is a fault."""
    indent, awaited = indent_of(lines[start]), None
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if ARM.match(line):
            if awaited is None:
                yield number
        elif line.strip() and not line.startswith((indent, "%{", "{%", "{{")):
            return
        elif awaited is not None:
            awaited = None if line.strip() == awaited else awaited
        elif is_script and (opening := HERE_DOCUMENT.search(line)):
            awaited = opening[1]


def plants(repository: Path, site: dict[str, Any]) -> list[Plant]:
    """None for a site that its host writes as structure or has encoded, or whose language is not one of the four."""
    lines = (repository / site["file"]).read_text(errors="replace").split("\n")
    first = site["line"] - 1
    reach = range(first, len(lines) if first == 0 else min(first + LINES_TO_HEADER, len(lines)))
    kinds = [site["kind"]] if site["kind"] in FAULTS else ["cloud-config", "script"] * (site["kind"] == "mime")
    if kinds == ["ignition"] and first > 0:
        return []
    headers = ((number, kind, HEADERS[kind].search(lines[number])) for number in reach for kind in kinds)
    for start, kind, header in headers:
        if header is None:
            continue
        fault, below = FAULTS[kind], next((line for line in lines[start + 1 :] if line.strip()), "")
        if kind == "ignition":
            return [Plant(site["file"], start, lines[start].replace("{", "{]", 1), "site")]
        found = [Plant(site["file"], start, after_header(lines[start], header, below, fault), "site")]
        if first == 0 and site["kind"] != "mime":
            for number in arms(lines, start, kind == "script"):
                # Jinja takes the first line break behind its tag away.
                found.append(Plant(site["file"], number, f"{lines[number]}\n\n{indent_of(lines[start])}{fault}", "arm"))
        return found
    return []


def unreported(binary: Path, repository: Path, batch: list[Plant], before: Counter[str]) -> list[Plant]:
    """Plants one fault in each of several files. What is then missed is tried again by itself."""
    originals = {plant.file: (repository / plant.file).read_bytes() for plant in batch}
    for plant in batch:
        lines = originals[plant.file].decode(errors="replace").replace("\r\n", "\n").split("\n")
        lines[plant.line] = plant.text
        (repository / plant.file).write_text("\n".join(lines))
    after = faults_in(report(binary, repository))
    for file, content in originals.items():
        (repository / file).write_bytes(content)
    missed = [plant for plant in batch if after[plant.file] <= before[plant.file]]
    if len(batch) == 1:
        return missed
    return [plant for plant in missed if unreported(binary, repository, [plant], before)]


def try_repository(binary: Path, repository: Path, counts: Counter[str]) -> Iterator[Plant]:
    found = report(binary, repository)
    before = faults_in(found)
    waiting: dict[str, list[Plant]] = {}
    for site in (site for site in found["sites"] if site["checked"]):
        # A reader stops at its first fault, so a second one cannot be told.
        in_site = [] if before[site["file"]] else plants(repository, site)
        counts["sites with no place to plant"] += not in_site
        counts.update(f"faults in {plant.place}s" for plant in in_site)
        waiting.setdefault(site["file"], []).extend(in_site)
    while batch := [rest.pop() for rest in waiting.values() if rest]:
        yield from unreported(binary, repository, batch, before)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    args = parser.parse_args()
    counts: Counter[str] = Counter()
    for repository in args.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(repository, Path(scratch) / repository.resolve().name, symlinks=True)
            for plant in try_repository(args.binary.resolve(), copy, counts):
                print(f"unreported: the {plant.place} at {repository / plant.file}:{plant.line + 1}", flush=True)
                counts["unreported"] += 1
    for name in ("faults in sites", "faults in arms", "sites with no place to plant", "unreported"):
        print(f"{name}: {counts[name]}")
    return int(counts["unreported"] > 0)


if __name__ == "__main__":
    sys.exit(main())
