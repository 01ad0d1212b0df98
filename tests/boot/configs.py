"""Seeded configs of accounts, groups, files, owners, passwords and mounts. About half get one slip.

Each entry stands on a line of its own, so that a finding's line names it.
"""

import json
import random

NAMES = ["app", "deploy", "ops", "web", "build", "metrics"]
GROUPS = ["team", "admins", "readers", "data"]
HASH = "$6$salt$" + "a" * 86
SUDO = ["ALL=(ALL) NOPASSWD:ALL", "ALL=(root) /usr/bin/systemctl restart app", "ALL=(ALL:ALL) ALL, !/bin/su"]
BAD_SUDO = ["app ALL=(ALL) ALL", "ALL=(root) systemctl restart app", "NOPASSWD:ALL", "ALL=(ALL) NOPASSWD ALL", "ALL"]


def some(dice, **options):
    return {key: value for key, value in options.items() if dice.random() < 0.3}


def cloud_config(dice, is_faulty):
    groups = dice.sample(GROUPS, dice.randrange(3))
    users = []
    for number, name in enumerate(dice.sample(NAMES, dice.randrange(1, 4))):
        options = some(
            dice,
            uid=2000 + 10 * number,
            shell="/bin/bash",
            gecos="Web team, nights",
            homedir=f"/var/lib/{name}",
            groups=dice.sample([*GROUPS, "adm", "sudo"], 2),
            primary_group=dice.choice([*groups, "users"]),
            sudo=dice.choice(SUDO),
            no_user_group=True,
        )
        users.append({"name": name, **options})
    names = [user["name"] for user in users]
    files = []
    for number in range(dice.randrange(1, 4)):
        is_deferred = dice.random() < 0.5
        owner = dice.choice(["root:adm", "www-data", *(names if is_deferred else [])])
        options = some(dice, owner=owner, permissions="0600")
        files.append({"path": f"/etc/site/file{number}", "content": "a", "defer": is_deferred, **options})
    passwords = [{"name": name, "password": HASH} for name in [*names, "root"] if dice.random() < 0.2]
    mounts = [["tmpfs", "/srv/cache", "tmpfs", "size=1m,nofail", "0", "0"]] if dice.random() < 0.4 else []
    config = {"groups": groups, "users": users, "write_files": files, "mounts": mounts, "runcmd": [], "bootcmd": []}
    if is_faulty:
        dice.choice(CLOUD_SLIPS)(dice, config, dice.choice(users), dice.choice(files), passwords)
    users.insert(dice.randrange(len(users) + 1), "default")
    text = "#cloud-config\n" + "".join(block(key, items) for key, items in config.items())
    if passwords:
        text += "chpasswd:\n  expire: false\n  " + block("users", passwords)
    return {"agent": "cloud-init", "payload": text, "paths": [file["path"] for file in files]}


def block(key, items):
    return f"{key}:\n" + "".join(f"  - {json.dumps(item)}\n" for item in items) if items else ""


def slip_in_account(dice, config, user, file, passwords):
    slips = [
        {"shell": "bash"},
        {"homedir": "home/app"},
        {"gecos": "Web: nights"},
        {"name": dice.choice(["web admin", "a" * 33, "-app", "staff", "operator", "a:b"])},
        {"inactive": "never"},
        {"expiredate": "next year"},
        {"uid": dice.choice([0, 1000, 1001, 2000, 2001])},
        {"primary_group": "missing"},
        {"groups": [dice.choice(["missing", "adm"])], "create_groups": False},
        {"groups": [dice.choice([user["name"], "debian", "adm sudo", *NAMES])]},
        {"sudo": dice.choice(BAD_SUDO)},
        {"doas": ["permit nopass someone"]},
        {"name": "www-data", "passwd": HASH},
    ]
    user.update(dice.choice(slips))


def slip_in_groups(dice, config, user, file, passwords):
    config["groups"].append(
        dice.choice([user["name"], "debian", {"crew": [user["name"]]}, {"crew": ["nobody", "ghost"]}])
    )


def slip_in_file(dice, config, user, file, passwords):
    slips = [
        {"owner": dice.choice(["1000:1000", "0", "root.adm", "ghost", "root:ghost"])},
        {"owner": user["name"], "defer": False},
        {"owner": f"root:{dice.choice(GROUPS)}"},
        {"owner": f"{user['name']}:{user['name']}", "defer": True},
        {"owner": "debian", "defer": False},
        {"path": dice.choice(["/etc/site/file0/inner", "/etc/site", "/etc/passwd/a", "/etc/ssh"])},
    ]
    file.update(dice.choice(slips))


def slip_in_mounts(dice, config, user, file, passwords):
    options = dice.choice([["size=1m", "nofail"], ["size=1m, nofail"], ["size=1m"], ["size=1m"]])
    config["mounts"].append(["tmpfs", "/srv/site", "tmpfs", *options])
    if options == ["size=1m"]:
        file.update(path="/srv/site/file")


def slip_in_order(dice, config, user, file, passwords):
    kind = dice.randrange(4)
    if kind == 0:
        config["bootcmd"].append(
            dice.choice([f"cat {file['path']}", f"chown {user['name']} /srv", f"sh {file['path']}"])
        )
        return
    config[dice.choice(["runcmd", "runcmd", "bootcmd"])].append("useradd late")
    if kind == 1:
        file.update(owner="late")
    else:
        passwords.append({"name": dice.choice(["late", "ghost"]), "password": HASH})


CLOUD_SLIPS = [*[slip_in_account] * 4, slip_in_groups, *[slip_in_file] * 2, slip_in_mounts, *[slip_in_order] * 2]


def ignition_config(dice, is_faulty):
    groups = [{"name": name, **some(dice, gid=3000 + 10 * at)} for at, name in enumerate(dice.sample(GROUPS, 2))]
    users = []
    for number, name in enumerate(dice.sample(NAMES, dice.randrange(1, 4))):
        joined = dice.choice(groups)["name"]
        options = some(dice, uid=2000 + 10 * number, shell="/bin/sh", gecos="Web", groups=[joined], primaryGroup=joined)
        users.append({"name": name, **options})
    files = []
    for number in range(dice.randrange(1, 4)):
        owners = some(dice, user={"name": dice.choice(users)["name"]}, group={"name": dice.choice(groups)["name"]})
        files.append({"path": f"/etc/site/file{number}", "mode": 384, "contents": {"source": "data:,a"}, **owners})
    if is_faulty:
        user = dice.choice(users)
        slips = [
            (user, {"name": dice.choice(["web admin", "a" * 33, "a,b", groups[0]["name"]])}),
            (user, dice.choice([{"shell": "bash"}, {"gecos": "a: b"}, {"homeDir": "app"}, {"passwordHash": "$6$a:b"}])),
            (user, {"uid": dice.choice([0, 2000, 2001, 2010])}),
            (
                user,
                dice.choice([{"groups": ["missing"]}, {"primaryGroup": "missing"}, {"groups": [users[-1]["name"]]}]),
            ),
            (groups[1], dice.choice([{"gid": 3000}, {"gid": 0}, {"name": "a b"}, {"name": "root"}])),
            (files[-1], dice.choice([{"user": {"name": "ghost"}}, {"group": {"name": "ghost"}}])),
            (files[-1], {"path": dice.choice(["/etc/site/file0/inner", "/etc/site", "/etc/issue", "/etc/ssh"])}),
        ]
        entry, change = dice.choice(slips)
        entry.update(change)
    lists = [",\n".join(map(json.dumps, entries)) for entries in (groups, users, files)]
    text = (
        '{"ignition": {"version": "3.3.0"}, "passwd": {"groups": [\n%s\n], "users": [\n%s\n]}, '
        '"storage": {"files": [\n%s\n]}}\n'
    )
    return {"agent": "ignition", "payload": text % tuple(lists), "paths": [file["path"] for file in files]}


def seeded(count, seed):
    dice = random.Random(seed)
    for number in range(count):
        make = ignition_config if number % 4 == 3 else cloud_config
        yield {"name": f"seeded-{number:03}", **make(dice, dice.random() < 0.6)}
