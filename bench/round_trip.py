#!/usr/bin/env python3
"""Convert Ignition configs to Butane, pack them again, and count those that come back as the same config.

Usage: PATH="$(tests/interop/tools/install-consumers):$PATH" bench/round_trip.py USERDATA FILE...
Only a config that `validate` finds no fault of syntax or schema in is counted. The two are compared by code of this
script's own and, where the installed engine knows their spec, by the real Ignition too.
"""

from __future__ import annotations

import base64
import gzip
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes


def run(*command: str | Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, capture_output=True, check=False, timeout=60)


def meaning(value: Any) -> Any:
    """Without what says nothing, and with each data URL as its content."""
    if isinstance(value, list):
        return [meaning(item) for item in value]
    if not isinstance(value, dict):
        return value
    members = {key.lower(): meaning(member) for key, member in value.items() if member is not None}
    source = members.get("source")
    if isinstance(source, str) and source.startswith("data:"):
        header, _, body = source.partition(",")
        content = base64.b64decode(body) if header.endswith(";base64") else unquote_to_bytes(body)
        is_gzip = content.startswith(b"\x1f\x8b") and members.pop("compression", "")
        members["source"] = gzip.decompress(content) if is_gzip else content
    idle = [("compression", ""), ("number", 0)]
    return {key: member for key, member in members.items() if member not in ({}, []) and (key, member) not in idle}


def verdict(userdata: str, path: Path, work: Path) -> str:
    report = json.loads(run(userdata, "validate", "--format=json", path).stdout)
    errors = [found["rule"] for found in report["diagnostics"] if found["severity"] == "error"]
    if not path.read_bytes().lstrip().startswith(b"{") or any(
        rule.startswith(("syntax/", "schema/")) for rule in errors
    ):
        return "not valid"
    if any(found["rule"] == "template/detected" for found in report["diagnostics"]):
        return "a template"
    is_spec_2 = re.search(rb'"version"\s*:\s*"2\.', path.read_bytes())
    image = "--image=flatcar" if is_spec_2 else "--image=fcos"
    if run(userdata, "convert", "--to=butane", image, path, "-o", work / "a.bu").returncode:
        return "spec 2, refused" if is_spec_2 else "REFUSED"
    # A boot that would fail is still the same config.
    if run(userdata, "pack", "--allow=boot,unit,file,shell,storage", work / "a.bu", "-o", work / "a.ign").returncode:
        return "NOT PACKED"
    if is_spec_2:
        return "spec 2, converted and packed"
    before, after = (run("ignition-sees", each) for each in (path, work / "a.ign"))
    if before.returncode == 0:
        return "same, by Ignition" if before.stdout == after.stdout else "DIFFERENT"
    is_same = meaning(json.loads(path.read_bytes())) == meaning(json.loads((work / "a.ign").read_bytes()))
    return "same, by this script" if is_same else "DIFFERENT"


def main(userdata: str, paths: list[str]) -> None:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as work:
        for path in paths:
            found = verdict(userdata, Path(path), Path(work))
            counts[found] += 1
            if found.isupper() or found.endswith("refused"):
                print(found, path)
    print(dict(counts))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
