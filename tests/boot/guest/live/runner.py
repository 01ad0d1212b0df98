"""Runs inside the guest only. Gets ready, then answers one case from the virtio port; the host then rewinds it."""

import json
import os
import signal
import subprocess
import traceback
from pathlib import Path

import cloud
import downloads
import goss
import ignition

SECONDS = 100
AGENTS = {"cloud-init": cloud, "ignition": ignition}


def quicken_reloads():
    """Each `daemon-reload` runs all generators, and only fstab's can matter to a case."""
    masks = Path("/run/systemd/system-generators")
    masks.mkdir(exist_ok=True)
    for generator in Path("/usr/lib/systemd/system-generators").iterdir():
        if generator.name != "systemd-fstab-generator":
            (masks / generator.name).symlink_to("/dev/null")
    # This one would run again whenever `multi-user.target` is started.
    subprocess.run(["systemctl", "mask", "--quiet", "--runtime", "e2scrub_reap.service"], check=True)


def journal(*options):
    subprocess.run(["journalctl", "--sync"], check=True)
    return subprocess.check_output(["journalctl", "-q", "-o", "short", *options]).decode(errors="replace")


def give_up(*_):
    raise TimeoutError(f"no end in {SECONDS} s")


def answer(case, cursor):
    agent = AGENTS[case["agent"]]
    touched = case.pop("touched", None)
    agent.boot(case["payload"], is_brief=touched is not None)
    if touched is not None:
        return case | goss.validate(touched, seed=case["payload"])
    return case | {"logs": agent.logs() | {"journal.log": journal("--after-cursor", cursor)}}


def main():
    os.environ.pop("TERM", None)
    downloads.serve()
    for agent in AGENTS.values():
        agent.prepare()
    quicken_reloads()
    subprocess.run(["systemctl", "is-system-running", "--wait"], stdout=subprocess.DEVNULL)
    cursor = journal("-n0", "--show-cursor").split()[-1]
    signal.signal(signal.SIGALRM, give_up)
    os.sync()
    port = os.open("/dev/virtio-ports/cases", os.O_RDWR)
    with open(port, closefd=False) as cases, open(port, "w", closefd=False) as answers:
        print("{}", file=answers, flush=True)
        case = json.loads(cases.readline())
        signal.alarm(SECONDS)
        try:
            reply = answer(case, cursor)
        except Exception:
            reply = {"crash": traceback.format_exc() + journal("-n30")}
        print(json.dumps(reply), file=answers, flush=True)
        signal.pause()


main()
