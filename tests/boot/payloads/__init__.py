"""Seeded, realistic payloads, each with the paths, accounts, packages and units that it tries to touch."""

import random

from . import cloud, ignition, script
from .plan import Plan

MAKERS = [script.payload, cloud.payload, ignition.payload, cloud.payload, script.payload]


def seeded(count, seed):
    for number in range(count):
        plan = Plan(random.Random(f"{seed} {number}"))
        make = MAKERS[number % len(MAKERS)]
        agent = "ignition" if make is ignition.payload else "cloud-init"
        yield {"name": f"goss-{seed}-{number:03}", "agent": agent, "payload": make(plan), "touched": plan.touched}
