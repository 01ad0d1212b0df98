"""The action, the workflows and the hooks, with the real actionlint, zizmor and pre-commit."""

import json
import os
import shutil

import pytest
import yaml
from conftest import GIT, REFERENCE, ROOT, commit_all, run

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WRONG = "#cloud-config\nruncmds: [date]\n"


def test_actionlint_accepts_the_workflows_and_the_use_of_the_action(tmp_path):
    shutil.copytree(ROOT / ".github", tmp_path / ".github")
    shutil.copy(ROOT / "action.yml", tmp_path)
    sample = (ROOT / "samples/ci/github-actions.yml").read_text()
    # actionlint reads the inputs of a local action only.
    (tmp_path / ".github/workflows/sample.yml").write_text(sample.replace("OWNER/userdata@COMMIT", "./"))
    commit_all(tmp_path)
    assert run("actionlint", cwd=tmp_path) == b""


def test_zizmor_has_no_finding():
    found = run("zizmor", "--offline", "--persona=pedantic", "--format=json", "action.yml", ".github", cwd=ROOT)
    assert json.loads(found) == []


def run_step(name, folder, inputs, code=0, **variables):
    """Runs one step of the action as a runner would, and gives what it printed."""
    (step,) = (step for step in ACTION["runs"]["steps"] if step.get("id") == name)
    given = {key: spec.get("default", "") for key, spec in ACTION["inputs"].items()} | inputs
    for variable, expression in step.get("env", {}).items():
        variables[variable] = given[expression.removeprefix("${{ inputs.").removesuffix(" }}")]
    runner = {"GITHUB_ACTION_PATH": ROOT, "GITHUB_OUTPUT": folder / ".outputs", "RUNNER_TEMP": folder / ".temp"}
    return run("bash", "-c", step["run"], cwd=folder, code=code, **runner | variables).decode()


def validate(folder, code, **inputs):
    inputs = {key.replace("_", "-"): value for key, value in inputs.items()}
    return run_step("validate", folder, {"program": REFERENCE} | inputs, code)


def test_the_action_annotates_and_writes_sarif(tmp_path):
    (tmp_path / "web.yaml").write_text(WRONG)
    assert validate(tmp_path, 1, sarif_file="out/a.sarif").startswith("::error file=web.yaml,line=2,")
    (result,) = json.loads((tmp_path / "out/a.sarif").read_text())["runs"][0]["results"]
    assert result["ruleId"] == "schema/unknown-key"
    assert (tmp_path / ".outputs").read_text() == "has-sarif=true\n"


def test_the_inputs_of_the_action_take_effect(tmp_path):
    (tmp_path / "old.yaml").write_text("#cloud-config\ntimezone: Etc/UTC\nacme_agent: {role: web}\n")
    validate(tmp_path, 0)
    validate(tmp_path, 1, strict="true")
    validate(tmp_path, 1, image="amazon-linux")
    validate(tmp_path, 0, strict="true", allow="secret, schema")
    assert "size/" in validate(tmp_path, 1, provider="aws", paths=big_script(tmp_path))
    assert "true or false" in validate(tmp_path, 2, strict="yes")


def test_the_action_takes_a_baseline_and_a_budget(tmp_path):
    (tmp_path / "web.yaml").write_text(WRONG)
    run(REFERENCE, "validate", "--write-baseline", "known.json", ".", cwd=tmp_path)
    assert validate(tmp_path, 0, baseline="known.json") == ""
    assert "size/over-budget" in validate(tmp_path, 1, baseline="known.json", limit="10")


def test_the_gitlab_job_writes_its_report_and_fails_only_on_new_findings(tmp_path):
    (job,) = yaml.safe_load((ROOT / "samples/ci/gitlab-ci.yml").read_text()).values()
    (tmp_path / ".userdata-install/bin").mkdir(parents=True)
    (tmp_path / ".userdata-install/bin/userdata").symlink_to(REFERENCE)
    (tmp_path / "old.yaml").write_text(WRONG)
    run(REFERENCE, "validate", "--write-baseline", "known.json", ".", cwd=tmp_path)
    (tmp_path / ".userdata.yaml").write_text("version: 1\nbaseline: known.json\n")

    def reported(code):
        run("sh", "-ec", "\n".join(job["script"]), cwd=tmp_path, code=code)
        report = json.loads((tmp_path / job["artifacts"]["reports"]["codequality"]).read_text())
        return [entry["location"]["path"] for entry in report]

    assert reported(0) == []
    (tmp_path / "new.yaml").write_text(WRONG)
    assert reported(1) == ["new.yaml"]


def big_script(folder):
    (folder / "big.sh").write_text("#!/bin/sh\n" + "echo filler\n" * 2000)
    return "big.sh"


def test_the_inputs_of_the_action_stay_data(tmp_path):
    names = ["$(touch ran) *.yaml", "--fix"]
    for name in names:
        (tmp_path / name).write_text(WRONG)
    assert validate(tmp_path, 1, paths="\n".join(names) + "\n").count("::error") == 2
    for key in ("image", "provider", "allow", "strict"):
        validate(tmp_path, 2, **{key: '"; touch ran; "`touch ran`'})
    assert not (tmp_path / "ran").exists()
    assert all((tmp_path / name).read_text() == WRONG for name in names)


def test_the_action_builds_its_program_and_keys_it_by_the_sources(tmp_path, repository, quick_builds):
    source = shutil.copytree(repository, tmp_path / ".action", ignore=shutil.ignore_patterns(".git"))
    runner = {"GITHUB_ACTION_PATH": source, "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64"}
    for change in (None, "README.md", "src/main.rs"):
        if change:
            (source / change).write_text((source / change).read_text() + "\n")
        run_step("sources", tmp_path, {}, **runner)
    first, same, other = (tmp_path / ".outputs").read_text().splitlines()
    assert first == same != other

    run_step("built", tmp_path, {}, **runner, **quick_builds)
    (tmp_path / "web.yaml").write_text(WRONG)
    assert "::error" in run_step("validate", tmp_path, {}, code=1, **runner)


@pytest.mark.parametrize("ending", ["", "-system"])
def test_the_hooks_check_and_fix(tmp_path, repository, quick_builds, ending):
    project = tmp_path / "project"
    project.mkdir()
    (project / "web.yaml").write_text(WRONG)
    commit = run(*GIT, "rev-parse", "HEAD", cwd=repository).decode().strip()
    check, fix = f"userdata{ending}", f"userdata-fix{ending}"
    config = {"repos": [{"repo": str(repository), "rev": commit, "hooks": [{"id": check}, {"id": fix}]}]}
    (project / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    commit_all(project)
    variables = {"PRE_COMMIT_HOME": tmp_path / "cache", **quick_builds}
    if ending:
        variables["PATH"] = f"{REFERENCE.parent}{os.pathsep}{os.environ['PATH']}"

    def hook(name, code):
        return run("pre-commit", "run", "--all-files", name, cwd=project, code=code, **variables)

    assert b"unknown key `runcmds`" in hook(check, 1)
    assert b"files were modified" in hook(fix, 1)
    assert (project / "web.yaml").read_text() == "#cloud-config\nruncmd: [date]\n"
    hook(check, 0)

    (project / "web.yaml").write_text(WRONG)
    run(REFERENCE, "validate", "--write-baseline", "known.json", ".", cwd=project)
    (project / ".userdata.yaml").write_text("version: 1\nbaseline: known.json\n")
    hook(check, 0)
    hook(fix, 0)
    assert (project / "web.yaml").read_text() == WRONG
