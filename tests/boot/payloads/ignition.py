"""Ignition configs of spec 3.3, some with units that run written scripts."""

import base64
import json
from urllib.parse import quote

from . import files, script, system
from .cloud import some
from .plan import SERVER


def source(plan, text):
    return {"source": plan.pick(f"data:,{quote(text)}", f"data:;base64,{base64.b64encode(text.encode()).decode()}")}


def owners(plan):
    return some(plan, user={"name": plan.user()}, group={"name": plan.group()})


def account(plan):
    name = plan.new_user()
    options = some(plan, shell="/bin/bash", groups=[plan.group(), "sudo"], sshAuthorizedKeys=[system.KEY])
    rare = [{"system": True}, {"uid": 2000 + 10 * len(plan.users)}, {"homeDir": f"/var/lib/{name}-home"}]
    options |= plan.pick({}, {}, *rare, {"primaryGroup": plan.group()}, {"noCreateHome": True})
    home = plan.touch("file", options.get("homeDir", f"/home/{name}"))
    plan.touch("group", name)
    if "sshAuthorizedKeys" in options:
        plan.touch("file", f"{home}/.ssh")
    return {"name": name, **options}


def written_file(plan):
    if "/etc/motd" not in plan.touched["file"] and plan.chance(0.2):
        text = source(plan, f"Welcome to {plan.app}\n")
        return {
            "path": plan.touch("file", "/etc/motd"),
            **plan.pick({"append": [text]}, {"overwrite": True, "contents": text}),
        }
    contents = (
        source(plan, "\n".join(plan.settings()) + "\n") if plan.chance(0.9) else {"source": f"{SERVER}/tool.conf"}
    )
    entry = {"path": plan.new_file(), "contents": contents, **owners(plan)}
    return entry | some(plan, mode=int(plan.mode(), 8), append=[source(plan, "retries=3\n")])


def payload(plan):
    groups = [{"name": plan.new_group(), **some(plan, gid=3000 + 10 * at)} for at in range(plan.pick(0, 1, 2))]
    users = [account(plan) for _ in range(plan.pick(0, 1, 2))]
    folders = [
        {"path": plan.new_folder(), **owners(plan), **some(plan, mode=plan.pick(0o700, 0o750, 0o775))}
        for _ in range(plan.pick(1, 2))
    ]
    entries = [written_file(plan) for _ in range(plan.pick(2, 3, 4))]
    links = [
        {"path": plan.new_path("current", "active.conf"), "target": plan.pick(*plan.files, plan.folders[0])}
        for _ in range(plan.pick(0, 1, 1))
    ]
    units = []
    if plan.chance(0.5):
        state = plan.pick({"enabled": True}, {"enabled": True}, {"enabled": False}, {})
        units.append({"name": f"{plan.new_unit()}.service", **state, "contents": plan.unit_text()})
        plan.touch("file", f"/etc/systemd/system/{units[0]['name']}")
    if plan.chance(0.25):
        units.append(
            {"name": f"{plan.touch('service', 'cron')}.service", **plan.pick({"mask": True}, {"enabled": False})}
        )
    if plan.chance(0.55):
        path = plan.new_program()
        steps = [*files.STEPS, system.add_user, system.change_user, system.download, system.ask_machine]
        entries.append(
            {"path": path, "mode": 0o755, "contents": source(plan, script.text(plan, 3, steps=steps, may_fail=True))}
        )
        units.append({"name": f"{plan.new_unit()}.service", "enabled": True, "contents": plan.unit_text(path)})
    elif plan.is_faulty:
        entries[-1]["user"] = {"name": "postgres"}
    sections = {
        "passwd": {"groups": groups, "users": users},
        "storage": {"directories": folders, "files": entries, "links": links},
        "systemd": {"units": units},
    }
    filled = {name: {key: items for key, items in lists.items() if items} for name, lists in sections.items()}
    return (
        json.dumps({"ignition": {"version": "3.3.0"}} | {name: part for name, part in filled.items() if part}, indent=2)
        + "\n"
    )
