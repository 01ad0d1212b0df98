"""Our shell reader against `dash -n` and `bash -n`, which read a script and run nothing."""

import json
import random

import pytest
from conftest import SAMPLES

PIECES = ["'", '"', "(", ")", "`", "$(", "${", "; fi", "; done", ";;", "|", "&&", "{ ", " }", "\\", "<(a)", "a=(b)"]


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_a_script_is_cut_short_only_where_the_shell_refuses_it(bench, shell):
    dice = random.Random(1)
    samples = [path.read_text().partition("\n")[2] for path in sorted(SAMPLES.rglob("*.sh"))]
    verdicts = set()
    for _ in range(150):
        text = dice.choice(samples)
        at = dice.randrange(len(text))
        name = bench.write("a.sh", f"#!/bin/{shell}\n{text[:at]}{dice.choice(PIECES)}{text[at:]}")
        steps = json.loads(bench.ours("inspect", "--boot", "--format=json", name))["boot"]
        we_refuse = any("syntax error" in step["description"] for step in steps)
        it_refuses = bench.run(shell, "-n", name, code=None).returncode != 0
        assert it_refuses or not we_refuse, (bench.folder / name).read_text()
        verdicts.add(we_refuse)
    assert verdicts == {True, False}
