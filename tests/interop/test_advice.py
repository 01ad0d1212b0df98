"""Each rule's right example is its wrong one with the advice taken. The real consumer must have nothing against it."""

import json
import re
import subprocess
import tempfile
import textwrap
from pathlib import Path

import pytest
import yaml
from conftest import USERDATA, Bench


def explain(*rule):
    return subprocess.run([USERDATA, "explain", *rule], capture_output=True, text=True, check=True).stdout


# The two split ids have no examples, and those of `size/` are noise.
RULES = [rule for rule in re.findall(r"^\S+/\S+", explain(), re.M) if "\nRight:\n" in explain(rule)]
RULES = [rule for rule in RULES if not rule.startswith("size/")]


def write_example(bench, text):
    """Writes its files, and gives its command."""
    text = textwrap.dedent("\n".join(line for line in text.split("\n") if line[:4] in ("", "    "))).strip("\n")
    command = ["validate", "user-data"]
    if text.startswith("$ userdata "):
        line, _, text = text.partition("\n")
        command = line.split()[2:]
    for file in f"\n--- user-data\n{text}".split("\n--- ")[1:]:
        name, _, content = file.partition("\n")
        raw = re.sub(rb"<([0-9A-Fa-f]{2})>", lambda code: bytes([int(code[1], 16)]), content.encode())
        bench.write(name, raw + b"\n")
    return command


def payload_of(bench, command):
    """What the guest would get, or None for what is no payload until something else has worked on it."""
    if command[0] == "pack":
        return bench.ours(*command)
    if command[0] in ("test", "diagnose"):
        command = ["validate", command[-1]]
    report = json.loads(bench.ours(*command, "--format=json"))
    kinds = {file["kind"] for file in report["files"]}
    if kinds & {"lxd", "network-config", "api-output", "base64", "cloudformation", "heat", "terraform"}:
        return None
    # No program at hand reads these.
    if kinds & {"kubernetes", "eks-nodeconfig", "bottlerocket", "ec2launch", "windows-script"}:
        return None
    if any(found["rule"] in ("template/detected", "syntax/not-checked") for found in report["diagnostics"]):
        return None
    names = [file["file"] for file in report["files"]]
    return bench.ours("pack", *names) if "butane" in kinds or len(names) > 1 else (bench.folder / names[0]).read_bytes()


@pytest.mark.parametrize("rule", RULES)
def test_the_right_example_is_clean_and_boots(bench, rule):
    command = write_example(bench, explain(rule).split("\nRight:\n")[1])
    said = bench.run(USERDATA, *command)
    assert not re.search(rb"^(warning|error)\[(?!secret/)", said.stdout + said.stderr, re.M), said
    assert_it_boots(bench, command)


def wrong_example(rule):
    return explain(rule).split("\nWrong:\n")[1].split("\nRight:\n")[0]


def has_a_fix(rule):
    """Some wrong examples show a case that cannot be mended."""
    if "--fix" not in explain(rule).split("\nWrong:\n")[0]:
        return False
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        command = write_example(bench, wrong_example(rule))
        found = json.loads(bench.ours(*command, "--format=json", code=None))["diagnostics"]
    return any(finding["rule"] == rule and "fix" in finding for finding in found)


@pytest.mark.parametrize("rule", [rule for rule in RULES if has_a_fix(rule)])
def test_the_wrong_example_boots_once_it_is_fixed(bench, rule):
    command = write_example(bench, wrong_example(rule))
    bench.ours(*command, "--fix", "--unsafe-fixes")
    assert_it_boots(bench, command)


def assert_it_boots(bench, command):
    payload = payload_of(bench, command)
    if payload is None:
        return
    if payload.startswith(b"apiVersion: machineconfiguration"):
        payload = json.dumps(yaml.safe_load(payload)["spec"]["config"]).encode()
    if payload.startswith(b"{"):
        # The engine at hand knows specs up to 3.3, and the examples use no later field.
        payload = re.sub(rb"3\.[4-6]\.0", b"3.3.0", payload)
        bench.run("ignition-validate", bench.write("config.ign", payload))
        if b'"http' not in payload:
            assert isinstance(bench.ignition(payload), dict)
        return
    seen = bench.cloud_init(payload)
    assert (seen["error"], seen["warnings"]) == (None, [])
    if seen["cloud_config"]:
        merged = bench.write("merged.yaml", "#cloud-config\n" + json.dumps(seen["cloud_config"]))
        assert b"Valid schema" in bench.run("cloud-init-schema", "-c", merged).stdout
