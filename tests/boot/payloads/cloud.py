"""Cloud-configs, some of them in MIME with a script."""

import base64
import gzip
import json
import re
import textwrap

from . import files, script, system


def scalar(value, indent):
    if isinstance(value, str) and "\n" in value:
        return "|\n" + textwrap.indent(value.rstrip("\n"), " " * indent)
    is_plain = isinstance(value, str) and re.match(r"[a-zA-Z/]", value) and not re.search(r": | #|:$", value)
    return value if is_plain else json.dumps(value)


def section(key, items):
    lines = [f"{key}:"]
    for item in items:
        pairs = [f"{name}: {scalar(value, 6)}" for name, value in item.items()] if isinstance(item, dict) else None
        lines.append("  - " + ("\n    ".join(pairs) if pairs else scalar(item, 4)))
    return "\n".join(lines) + "\n" if items else ""


def some(plan, **options):
    return {key: value for key, value in options.items() if plan.chance(0.35)}


def account(plan):
    name = plan.new_user()
    options = some(
        plan,
        shell=plan.pick("/bin/bash", "/bin/bash", "/usr/sbin/nologin"),
        groups=plan.pick([plan.group(), "sudo"], f"{plan.group()}, audio", "sudo"),
        sudo="ALL=(ALL) NOPASSWD:ALL",
        ssh_authorized_keys=[system.KEY],
    )
    rare = [{"system": True}, {"uid": 2000 + 10 * len(plan.users)}, {"homedir": f"/srv/{name}-home"}]
    options |= plan.pick({}, {}, {}, *rare, {"primary_group": plan.group()}, {"no_create_home": True})
    if options.keys() & {"system", "no_create_home"} and not plan.is_faulty:
        # cloud-init refuses keys for an account without a home.
        options.pop("ssh_authorized_keys", None)
    home = plan.touch("file", options.get("homedir", f"/home/{name}"))
    plan.touch("group", name)
    if "ssh_authorized_keys" in options:
        plan.touch("file", f"{home}/.ssh/authorized_keys")
    if "sudo" in options:
        plan.touch("file", "/etc/sudoers.d/90-cloud-init-users")
    return {"name": name, **options}


def written_file(plan):
    if plan.chance(0.15):
        path = plan.touch("file", plan.pick("/etc/hosts", "/etc/motd", "/etc/bash.bashrc", *plan.files))
        return {"path": path, "append": True, "content": f"# added for {plan.app}\n"}
    if plan.chance(0.6):
        plan.new_folder()
    text = "\n".join(plan.settings()) + "\n"
    plain, packed = (base64.b64encode(data).decode() for data in [text.encode(), gzip.compress(text.encode(), mtime=0)])
    encoded = [{"encoding": "b64", "content": plain}, {"encoding": "gz+b64", "content": packed}]
    owners = [
        {"owner": "root:adm"},
        {"owner": "www-data:www-data"},
        {"defer": True, "owner": f"{plan.user()}:{plan.group()}"},
    ]
    entry = {"path": plan.new_file(), **plan.pick({}, {}, owners[2], *owners)}
    return entry | plan.pick({}, {"permissions": plan.mode()}) | plan.pick(*[{"content": text}] * 5, *encoded)


def as_items(plan, steps):
    for step in steps:
        if plan.chance(0.2):
            yield "\n".join(step)
            continue
        for command in step:
            is_simple = re.fullmatch(r"[a-z][\w ./:+,-]*", command) and plan.chance(0.3)
            yield command.split() if is_simple else command


def config(plan):
    parts = {"bootcmd": list(as_items(plan, script.commands(plan, 1, steps=files.STEPS))) if plan.chance(0.25) else []}
    plan.variables = {}
    parts["groups"] = [plan.new_group() for _ in range(plan.pick(0, 0, 1, 2))]
    accounts = [account(plan) for _ in range(plan.pick(0, 1, 1, 2))]
    parts["users"] = ["default"] * bool(accounts and plan.chance(0.6)) + accounts
    parts["packages"] = plan.new_packages() if plan.chance(0.2) else []
    parts["write_files"] = entries = [written_file(plan) for _ in range(plan.pick(1, 2, 3))]
    steps = []
    if plan.chance(0.45):
        path = plan.new_program()
        entries.append({"path": path, "permissions": "0755", "content": script.text(plan, 2, steps=files.STEPS)})
        steps.append([plan.pick(path, f"bash {path}")])
        if plan.chance(0.45):
            name = plan.new_unit()
            entries.append({"path": f"/etc/systemd/system/{name}.service", "content": plan.unit_text(path)})
            steps = [system.control(plan, name)]
    if plan.is_faulty and plan.chance(0.3):
        plan.is_faulty = False
        plan.pick(*entries).update(owner=plan.pick("postgres", "1000:1000", *plan.users), defer=False)
    if plan.chance(0.06):
        parts["mounts"] = [["tmpfs", plan.touch("mount", "/mnt/scratch"), "tmpfs", "size=16m,nofail", "0", "0"]]
    steps = [["set -e"]] * plan.chance(0.2) + steps + script.commands(plan, plan.pick(1, 2, 3, 4), may_fail=True)
    parts["runcmd"] = list(as_items(plan, steps))
    return "#cloud-config\n" + "".join(section(key, items) for key, items in parts.items())


def payload(plan):
    text = config(plan)
    if plan.chance(0.8):
        return text
    # The script's name sorts after `runcmd`, so it runs later and finds what that made.
    parts = [("cloud-config", "config.yaml", text), ("x-shellscript", "setup.sh", script.text(plan, 3))]
    head = 'Content-Type: multipart/mixed; boundary="//"\nMIME-Version: 1.0\n\n'
    part = '--//\nContent-Type: text/{}; charset="us-ascii"\nContent-Disposition: attachment; filename="{}"\n\n{}\n'
    return head + "".join(part.format(*fields) for fields in parts) + "--//--\n"
