"""Reads the payloads in `failures/`, which fail at a model-labelled line, or boot cleanly although they seem not to.

A case starts with a line `=== NAME`, and `<<<` ends its first and its last line at fault. A clean case has no mark.
`<CR>` and `<TAB>` stand for those characters. An Ignition config may be dense, because it is laid out anew with one key
on each line; there `!` starts the key at fault, and `"!": 0` marks the entry that holds it.
"""

import itertools
import json
import random
import re
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "failures"
MARK = " <<<"
SEED = 1


def marked_text(text):
    lines = text.replace("<CR>", "\r").replace("<TAB>", "\t").split("\n")
    marked = [number for number, line in enumerate(lines, 1) if line.endswith(MARK)]
    return "\n".join(line.removesuffix(MARK) for line in lines), marked


def marked_json(text):
    lines = json.dumps(json.loads(text), indent=2).split("\n")
    at = next((at for at, line in enumerate(lines) if line.lstrip().startswith('"!')), None)
    if at is None:
        return "\n".join(lines) + "\n", []
    if lines[at].lstrip().startswith('"!":'):
        del lines[at]
        at -= 1
    lines[at] = lines[at].replace('"!', '"', 1)
    closing = re.match(" *", lines[at])[0] + r"[\]}]"
    is_open = lines[at].endswith(("{", "["))
    last = next(end for end in range(at, len(lines)) if not is_open or re.match(closing, lines[end]))
    return "\n".join(lines) + "\n", [at + 1, last + 1]


def read(path):
    agent = "ignition" if path.name.startswith("ignition") else "cloud-init"
    for name, text in re.findall(r"^=== (\S+)\n(.*?)(?=^=== |\Z)", path.read_text(), re.M | re.S):
        is_dense = agent == "ignition" and MARK not in text
        payload, marked = (marked_json if is_dense else marked_text)(text.rstrip("\n") + "\n")
        yield {"name": name, "agent": agent, "payload": payload, "lines": [marked[0], marked[-1]] if marked else None}


def cases():
    """Each with its half, by a seeded shuffle within each agent's failures and within its clean boots."""
    found = [case for path in sorted(FOLDER.glob("*.txt")) for case in read(path)]
    for kind in itertools.product(["cloud-init", "ignition"], [False, True]):
        alike = [case for case in found if (case["agent"], case["lines"] is None) == kind]
        random.Random(SEED).shuffle(alike)
        for at, case in enumerate(alike):
            case["half"] = ["dev", "held"][at % 2]
    return found
