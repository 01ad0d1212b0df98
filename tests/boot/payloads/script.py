"""Whole shell scripts, out of the steps of `files` and `system`."""

from . import files, system

SH = ["#!/bin/sh\n", "#!/bin/sh\nset -e\n", "#!/bin/sh\nset -eu\n", "#!/bin/sh -e\n"]
BASH = ["#!/bin/bash\n", "#!/bin/bash\nset -e\n", "#!/usr/bin/env bash\nset -euo pipefail\n", "#!/bin/bash -xe\n"]


def commands(plan, count, steps=None, may_fail=False):
    chosen = [plan.pick(*steps or [*files.STEPS, *system.STEPS, write_and_run]) for _ in range(count)]
    if not steps and plan.chance(0.12):
        chosen.insert(0, system.install)
    if may_fail and plan.is_faulty:
        chosen.insert(plan.dice.randrange(count), system.fail)
    return [step(plan) for step in [files.make_folder] * (not plan.folders) + chosen]


def text(plan, count, **options):
    """A script of its own, which shares no variable with the one that is being written."""
    outer = plan.variables, plan.is_bash
    plan.variables, plan.is_bash = {}, plan.chance(0.6)
    head = plan.pick(*BASH if plan.is_bash else SH)
    steps = ["\n".join(step) + "\n" for step in commands(plan, count, **options)]
    if plan.chance(0.12):
        steps = ["main() {\n" + "".join(steps) + "}\n", 'main "$@"\n']
    if plan.chance(0.15):
        log = plan.touch("file", f"/var/log/{plan.app}-bootstrap.log")
        head += f'log() {{ echo "[setup] $*" >> {log}; }}\nlog starting\n'
        steps.append("log finished\n")
    plan.variables, plan.is_bash = outer
    return "\n".join([head, *steps])


def write_and_run(plan):
    path = plan.new_program()
    if plan.chance(0.3):
        target = plan.word(plan.new_path("release", "build.info"))
        source = plan.pick(".", "source" if plan.is_bash else ".")
        return [
            f"cat > {path} <<EOF\nRELEASE=2024.{plan.pick(1, 7)}\nEOF",
            f"{source} {path}",
            f'echo "$RELEASE" > {target}',
        ]
    write = f"cat > {path} <<'SCRIPT'\n{text(plan, 2, steps=files.STEPS)}SCRIPT"
    return [write, *plan.pick([f"chmod +x {path}", path], [f"bash {path}"], [f"chmod 700 {path} && {path}"])]


def payload(plan):
    return text(plan, plan.dice.randint(4, 9), may_fail=True)
