"""Our errors on seeded autoinstall documents, against Subiquity's published schema, which is not kept here."""

import copy
import json
import os
import random
from pathlib import Path

import pytest

SOUND = {
    "version": 1,
    "locale": "en_GB.UTF-8",
    "keyboard": {"layout": "gb", "variant": "", "toggle": None},
    "identity": {"hostname": "edge", "username": "ops", "password": "$6$salt$sum", "realname": "Ops"},
    "ssh": {"install-server": True, "allow-pw": False, "authorized-keys": []},
    "apt": {"geoip": True, "fallback": "abort", "disable_components": ["multiverse"]},
    "refresh-installer": {"update": False, "channel": "stable"},
    "kernel-crash-dumps": {"enabled": None},
    "snaps": [{"name": "lxd", "channel": "stable", "classic": False}],
    "packages": ["jq"],
    "drivers": {"install": True},
    "oem": {"install": "auto"},
    "proxy": None,
    "storage": {},
    "late-commands": ["true", ["echo", "done"]],
    "updates": "security",
    "shutdown": "reboot",
}
VALUES = [None, True, 1, "word", [], ["word"], {}, {"word": 1}]


def slots(node):
    keys = list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else []
    for key in keys:
        yield node, key
        yield from slots(node[key])


def damaged(rng):
    answers = copy.deepcopy(SOUND)
    parent, key = rng.choice(list(slots(answers)))
    action = rng.choice(["replace", "replace", "remove", "rename"])
    if action == "replace" or isinstance(parent, list):
        parent[key] = rng.choice(VALUES)
    elif action == "rename":
        parent[key + "s"] = parent.pop(key)
    else:
        del parent[key]
    return answers


@pytest.mark.skipif("SUBIQUITY_SCHEMA" not in os.environ, reason="set SUBIQUITY_SCHEMA to autoinstall-schema.json")
def test_our_errors_are_the_schemas(bench):
    schema = json.loads(Path(os.environ["SUBIQUITY_SCHEMA"]).read_text())
    bench.write("schema.json", json.dumps({"properties": {"autoinstall": schema}}))
    rng = random.Random(1)
    refused = 0
    for _ in range(400):
        answers = damaged(rng)
        name = bench.write("user-data", "#cloud-config\n" + json.dumps({"autoinstall": answers}, indent=1))
        report = json.loads(bench.ours("validate", "--format=json", "--schema=schema.json", name, code=None))
        errors = {found["rule"] for found in report["diagnostics"] if found["severity"] == "error"}
        theirs, ours = "schema/custom" in errors, bool(errors - {"schema/custom"})
        assert ours == theirs, (answers, report["diagnostics"])
        refused += theirs
    print(f"the schema refuses {refused} of 400")
    assert 100 < refused < 350
