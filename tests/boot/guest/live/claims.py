"""goss's attributes for things on this machine: mostly as they are, else wrong in a way that an author might be."""

import contextlib
import grp
import hashlib
import os
import pwd
import re
import stat
import subprocess
from pathlib import Path

MODES = ["0644", "0600", "0640", "0755", "0750", "0700", "0664", "0775"]
OWNERS = ["root", "www-data", "nobody", "debian"]
TYPES = {stat.S_IFREG: "file", stat.S_IFDIR: "directory", stat.S_IFLNK: "symlink"}
ABSENT_TEXT = ["debug = true", "CHANGEME", "port = 9999", "PermitRootLogin yes", "$APP", "enabled=0"]


def is_honest(dice):
    return dice.random() < 0.75


def flag(dice, truth):
    return truth == is_honest(dice)


def exists(dice, truth):
    """Wrong less often about a thing that is there, because goss would then be asked nothing more."""
    return dice.random() < 0.93 if truth else not is_honest(dice)


def text(dice, truth, others):
    others = [other for other in others if other != truth]
    value, other = truth if is_honest(dice) else dice.choice(others), dice.choice(others)
    matchers = [
        {"or": [other, value]},
        {"not": other if value == truth else truth},
        {"have-prefix": value[:-1]},
        {"have-suffix": value[1:]},
        {"match-regexp": f"^{re.escape(value[:-1])}.$"},
        {"and": [{"have-prefix": value[:2]}, {"not": other}]},
    ]
    return dice.choice(matchers) if dice.random() < 0.08 else value


def number(dice, truth):
    value = truth if is_honest(dice) else truth + dice.choice([1, 2, 10])
    matchers = [
        {"gt": value - 1},
        {"ge": value},
        {"lt": 2 * truth - value + 1},
        {"and": [{"ge": value}, {"le": 70000}]},
    ]
    return dice.choice(matchers) if dice.random() < 0.3 else value


def pattern(dice, lines):
    if not lines or dice.random() < 0.15:
        return ("!" if is_honest(dice) else "") + dice.choice(ABSENT_TEXT)
    line = dice.choice(lines)
    is_negated = False
    if not is_honest(dice):
        is_negated = dice.random() < 0.4
        changed = re.sub(r"\d+", lambda digits: str(int(digits[0]) + 1), line)
        line = line if is_negated else changed if changed != line else re.sub(r"\w+\W*$", "default", line)
    words = [re.sub(r"([^\w\s=:,-])", r"\\\1", word) for word in line.split()]
    regexes = ["/^\\s*" + "\\s+".join(words) + "$/", f"/{words[0]}.*{words[-1]}/" if words[1:] else f"/{words[0]}/"]
    plain = dice.choice([line, line, line.split()[-1]])
    chosen = dice.choice(regexes) if dice.random() < 0.3 or plain[0] in "/!\\" else plain
    return "!" * is_negated + chosen


def name_of(lookup, number):
    with contextlib.suppress(KeyError):
        return lookup(number)[0]
    return str(number)


def some(dice, **options):
    return {key.replace("_", "-"): value for key, (chance, value) in options.items() if dice.random() < chance}


def content(dice, path):
    data = Path(path).read_bytes()
    lines = [line.strip() for line in data.decode("latin-1").splitlines() if re.search(r"\w", line)]
    lines = [line for line in lines if line.isascii() and line.isprintable() and "{{" not in line]
    # Of a long file, the end is what a payload added.
    patterns = list(dict.fromkeys(pattern(dice, lines[-10:]) for _ in range(dice.choice([1, 1, 2, 3]))))
    digest = hashlib.sha256(data if is_honest(dice) else data + b"\n").hexdigest()
    return some(dice, contents=(0.8, patterns), size=(0.15, number(dice, len(data))), sha256=(0.1, digest))


def file(dice, path):
    if not os.path.lexists(path):
        guesses = some(dice, mode=(0.6, dice.choice(MODES)), owner=(0.6, "root"))
        return {"exists": True, **guesses} if exists(dice, False) else {"exists": False}
    if not exists(dice, True):
        return {"exists": False}
    facts = os.lstat(path)
    kind = TYPES.get(stat.S_IFMT(facts.st_mode), "file")
    owner, group = name_of(pwd.getpwuid, facts.st_uid), name_of(grp.getgrgid, facts.st_gid)
    claim = some(
        dice,
        filetype=(0.6, text(dice, kind, TYPES.values())),
        mode=(0.3 if kind == "symlink" else 0.8, text(dice, f"{stat.S_IMODE(facts.st_mode):04o}", MODES)),
        owner=(0.7, text(dice, owner, [*OWNERS, group])),
        group=(0.6, text(dice, group, [*OWNERS, "adm", owner])),
    )
    if kind == "symlink":
        target = os.readlink(path)
        claim["linked-to"] = text(dice, target, [os.path.realpath(path), f"{target}.old"])
    return {"exists": True, **claim, **(content(dice, path) if os.path.isfile(path) else {})}


def groups_of(dice, account):
    names = sorted(name_of(grp.getgrgid, gid) for gid in os.getgrouplist(account.pw_name, account.pw_gid))
    extra = [] if is_honest(dice) else [dice.choice([g for g in ["sudo", "adm", "docker", "wheel"] if g not in names])]
    part = dice.sample(names, dice.randint(1, len(names))) + extra
    matchers = [{"contain-element": part[-1]}, {"consist-of": names + extra}, {"not": {"contain-element": "sudo"}}]
    return dice.choice(matchers) if dice.random() < 0.25 else part


def user(dice, name):
    account = next((account for account in pwd.getpwall() if account.pw_name == name), None)
    is_claimed = exists(dice, account is not None)
    if not (account and is_claimed):
        return {"exists": is_claimed, **(some(dice, home=(0.5, f"/home/{name}")) if is_claimed else {})}
    shells = ["/bin/bash", "/bin/sh", "/usr/sbin/nologin", "/bin/false"]
    return {"exists": True} | some(
        dice,
        groups=(0.8, groups_of(dice, account)),
        home=(0.7, text(dice, account.pw_dir, [f"/home/{name}", f"/var/lib/{name}", f"/opt/{name}"])),
        shell=(0.7, text(dice, account.pw_shell or "/bin/sh", shells)),
        uid=(0.35, number(dice, account.pw_uid)),
        gid=(0.25, number(dice, account.pw_gid)),
    )


def group(dice, name):
    entry = next((entry for entry in grp.getgrall() if entry.gr_name == name), None)
    is_claimed = exists(dice, entry is not None)
    return {"exists": is_claimed, **(some(dice, gid=(0.4, number(dice, entry.gr_gid))) if entry and is_claimed else {})}


def package(dice, name):
    is_installed = f"Package: {name}\nStatus: install ok installed\n" in Path("/var/lib/dpkg/status").read_text()
    return {"installed": flag(dice, is_installed)}


def service(dice, name):
    return {
        "enabled": flag(
            dice, subprocess.run(["systemctl", "-q", "is-enabled", name], capture_output=True).returncode == 0
        )
    }


def mount(dice, path):
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    kind = next((fields[2] for fields in mounts if fields[1] == path), None)
    is_claimed = exists(dice, kind is not None)
    return {"exists": is_claimed, **({"filesystem": text(dice, kind, ["ext4", "xfs"])} if kind and is_claimed else {})}


ABOUT = {claim.__name__: claim for claim in [file, user, group, package, service, mount]}
