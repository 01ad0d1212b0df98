"""Writes a goss file about what a payload touched, about three parts in four true, and has the real goss answer it."""

import json
import random
import subprocess
from pathlib import Path

import claims
import yaml

STATUS = {0: "pass", 1: "fail", 2: "skipped"}


def write_spec(touched, dice):
    spec = {kind: {name: claims.ABOUT[kind](dice, name) for name in names} for kind, names in touched.items() if names}
    return yaml.dump(spec, Dumper=yaml.CSafeDumper, sort_keys=False, width=200)


def validate(touched, seed):
    spec = write_spec(touched, random.Random(seed))
    Path("/run/goss.yaml").write_text(spec)
    done = subprocess.run(["goss", "-g", "/run/goss.yaml", "validate", "--format", "json"], capture_output=True)
    if not done.stdout.startswith(b"{"):
        raise ValueError(f"{spec}{done}")
    results = [
        {
            "type": result["resource-type"].lower(),
            "name": result["resource-id"],
            "attribute": result["property"].replace("linkedto", "linked-to"),
            "status": STATUS[result["result"]],
        }
        for result in json.loads(done.stdout)["results"]
    ]
    return {"spec": spec, "results": sorted(results, key=lambda result: list(result.values()))}
