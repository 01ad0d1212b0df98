"""Our readers against the real ones, on Debian's own files and on seeded, damaged copies of them.

The real programs only read: `sh -n`, `systemd-analyze verify`, `visudo -c` and `sshd -t` run nothing.
"""

import base64
import json
import os
import random
import re
import shutil
from pathlib import Path

import pytest
from conftest import mime

SEED = int(os.environ.get("SEED", "1"))
READERS = Path(shutil.which("visudo")).parents[1] / "root"


def texts(paths, most=30_000):
    found = {}
    for path in sorted(paths):
        if path.is_file() and not path.is_symlink() and 0 < path.stat().st_size < most:
            raw = path.read_bytes()
            if raw.isascii() and b"\0" not in raw:
                found[path.name] = raw.decode()
    return found


def scripts(pattern):
    folders = ["/usr/bin", "/usr/sbin", "/var/lib/dpkg/info", "/etc/init.d"]
    every = texts(path for folder in folders for path in Path(folder).glob("*"))
    return [text for text in every.values() if re.match(pattern, text)]


def config(files):
    entries = [
        {"path": path, "encoding": "b64", "content": base64.b64encode(text.encode()).decode()} for path, text in files
    ]
    return "#cloud-config\n" + json.dumps({"write_files": entries})


def our_findings(bench, files):
    """For each path and text, the errors and warnings about what is in it."""
    for number, file in enumerate(files):
        bench.write(f"ours/{number}.yaml", config([file]))
    found = [[] for _ in files]
    for each in json.loads(bench.ours("validate", "--format=json", "ours", code=None))["diagnostics"]:
        if each["severity"] != "note" and each["rule"].split("/")[0] in ("shell", "unit", "file"):
            found[int(Path(each["file"]).stem)].append(each)
    return found


def compare(name, verdicts, findings, share, is_alarm=bool):
    """A verdict is the real reader's complaint, or nothing."""
    refused = [(verdict, found) for verdict, found in zip(verdicts, findings, strict=True) if verdict]
    missed = [verdict for verdict, found in refused if not found]
    alarms = [
        found[0]["message"]
        for verdict, found in zip(verdicts, findings, strict=True)
        if not verdict and is_alarm(found)
    ]
    print(f"{name}: caught {len(refused) - len(missed)} of {len(refused)}; {len(verdicts) - len(refused)} sound")
    assert alarms == []
    assert len(refused) > 50 and len(missed) <= (1 - share) * len(refused), "\n".join(missed)


def has_error(found):
    return any(each["severity"] == "error" for each in found)


def damage_script(dice, text):
    head, _, body = text.partition("\n")
    places = list(re.finditer(r"\b(fi|done|esac|then|do|in)\b|;;|[(){}\"'`]", body))
    if places and dice.random() < 0.6:
        place = dice.choice(places)
        return f"{head}\n{body[: place.start()]}{body[place.end() :]}"
    at = dice.randrange(len(body) + 1)
    piece = dice.choice(
        ["'", '"', "(", ")", "`", "$(", "${", "; fi", "; done", ";;", "|", "&&", "{ ", " }", "<(a)", "a=(b)"]
    )
    return f"{head}\n{body[:at]}{piece}{body[at:]}"


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_scripts(bench, shell):
    dice = random.Random(SEED)
    sound = [
        f"#!/bin/{shell}\n" + text.partition("\n")[2]
        for text in scripts(r"#! ?/bin/sh" if shell == "dash" else r"#! ?/bin/(ba)?sh")
    ]
    cases = sound + [damage_script(dice, dice.choice(sound)) for _ in range(800)]
    verdicts = []
    for text in cases:
        done = bench.run(shell, "-n", bench.write("a.sh", text), code=None)
        # Both shells go on after a here-document with no end, and bash warns.
        warns = b"here-document" in bench.run("bash", "-n", "a.sh", code=None).stderr
        verdicts.append(done.stderr.decode() or "here-document" if done.returncode or warns else "")
    findings = our_findings(bench, [("/opt/a", text) for text in cases])
    findings = [
        [each for each in found if each["rule"] != "shell/bashism" or "only bash" in each["message"]]
        for found in findings
    ]
    compare(f"{shell} -n", verdicts, findings, 0.99, has_error)


def damage_line(dice, text, slips):
    lines = text.split("\n")
    at = dice.choice([at for at, line in enumerate(lines) if line.strip() and not line.startswith(("#", ";"))])
    lines[at] = dice.choice(slips)(lines[at])
    return "\n".join(lines)


def slips(dice, sign):
    def drop_letter(line):
        at = dice.randrange(len(line))
        return line[:at] + line[at + 1 :]

    return [
        drop_letter,
        drop_letter,
        lambda line: line.replace(sign, " " if sign == "=" else "", 1),
        lambda line: line.partition(sign)[0] + sign + dice.choice(["maybe", "5 mins", "./run", '"open', "%F", "1x"]),
        lambda line: line + dice.choice([" # why", " extra", ","]),
        lambda line: "",
    ]


def test_units(bench):
    dice = random.Random(SEED)
    sound = texts(
        path
        for kind in ["service", "socket", "timer", "mount", "path"]
        for path in Path("/lib/systemd/system").glob(f"*.{kind}")
    )
    sound = [(name, text) for name, text in sound.items() if "@" not in name]
    cases = sound + [(name, damage_line(dice, text, slips(dice, "="))) for name, text in dice.choices(sound, k=700)]
    complaints = []
    for number, (name, text) in enumerate(cases):
        path = bench.write(f"units/{number}/{name}", text)
        said = bench.run(
            "systemd-analyze", "verify", "--man=no", "--generators=no", "--recursive-errors=no", path, code=None
        )
        # What is installed on this machine is not in the unit.
        lines = [line for line in said.stderr.decode().splitlines() if name in line]
        complaints.append(
            "\n".join(
                line for line in lines if not re.search("not executable|not found|not loaded|No such file|masked", line)
            )
        )
    findings = our_findings(bench, [(f"/etc/systemd/system/{name}", text) for name, text in cases])
    assert [found for found in findings[: len(sound)] if found] == []
    compare("systemd-analyze verify", complaints, findings, 0.95, has_error)


def uncommented(text, pattern):
    return re.sub(rf"^# ?(?={pattern})", "", text, flags=re.M)


def test_sudoers(bench):
    dice = random.Random(SEED)
    sound = [
        *texts([READERS / "etc/sudoers"]).values(),
        *texts(READERS.glob("usr/share/doc/sudo/examples/sudoers")).values(),
    ]
    sound = [re.sub(r"^@include.*", "", uncommented(text, "Defaults"), flags=re.M) for text in sound]
    cases = sound + [damage_line(dice, dice.choice(sound), slips(dice, "=")) for _ in range(600)]
    done = [bench.run("visudo", "-c", "-f", bench.write("sudoers", text), code=None) for text in cases]
    verdicts = [each.stderr.decode() if each.returncode else "" for each in done]
    compare("visudo -c", verdicts, our_findings(bench, [("/etc/sudoers", text) for text in cases]), 0.95)


def test_sshd_config(bench):
    dice = random.Random(SEED)
    shipped = (READERS / "usr/share/openssh/sshd_config").read_text().replace("Include ", "# ")
    sound = [shipped, uncommented(shipped, r"[A-Z]\w+[A-Z]\w+ \S+$|Port|Match|\t")]
    cases = sound + [damage_line(dice, dice.choice(sound), slips(dice, " ")) for _ in range(600)]
    said = [
        bench.run("sshd", "-t", "-f", bench.write("sshd_config", text), code=None).stderr.decode() for text in cases
    ]
    verdicts = [text if re.search(r"line \d+: (?!Deprecated|Unsupported option)", text) else "" for text in said]
    compare("sshd -t", verdicts, our_findings(bench, [("/etc/ssh/sshd_config", text) for text in cases]), 0.95)


def test_bash_reads_a_minified_script_as_the_same_function(bench):
    def as_function(text):
        # The function is only defined and printed. A script that `bash -n` takes cannot close it early.
        return bench.run("bash", bench.write("f.sh", f"f() {{\n:\n{text}\n}}\ndeclare -f f\n"), code=None).stdout

    sound = [
        text
        for text in scripts(r"#! ?/bin/(ba)?sh")
        if bench.run("bash", "-n", bench.write("a.sh", text), code=None).returncode == 0
    ]
    # One by one, since in a common payload any of them might read the others.
    small = [
        bench.ours("pack", bench.write("a.sh", text), "--minify-scripts", "--force", "--no-gzip").decode()
        for text in sound
    ]
    changed = [(before, after) for before, after in zip(sound, small, strict=True) if before != after]
    print(f"minified {len(changed)} of {len(sound)} scripts")
    assert len(changed) > len(sound) / 2
    for before, after in changed:
        assert as_function(before) == as_function(after) != b"", before


INSTANCE = {
    "v1": {"distro": "ubuntu", "region": None, "public_ssh_keys": ["k1", "k2"]},
    "ds": {"meta-data": {"local-ipv4": "192.0.2.1", "n": 3}},
}
VALUES = [
    "v1.distro", "distro | upper", "v1.region", "public_ssh_keys", "v1.public_ssh_keys | join(',')",
    "ds.meta_data.local_ipv4",
    "ds['meta-data']['local-ipv4'].split('.')[-1]", "ds.meta_data.n + 1", "ds.meta_data.n > 2", "role | default('web')",
    "distro.replace('u', 'o') ~ 1", "ds.meta_data | tojson", "'%s-%02d' | format(distro, 7)",
    "ds.meta_data.n / 2", "distro[:3] | title",
]  # fmt: skip


def template(dice, depth=0):
    def tag(inside):
        return f"{{%{dice.choice(['', '', '-'])} {inside} {dice.choice(['', '', '-'])}%}}"

    def piece():
        kind = dice.randrange(4 if depth == 2 else 8)
        inner = template(dice, depth + 1) if kind > 3 else ""
        condition = dice.choice(["distro == 'ubuntu'", "v1.region", "role is defined", "'k1' in public_ssh_keys"])
        return [
            dice.choice(["a", "  ", "\n", "\n\n", "\n  b\n"]),
            "\n",
            f"{{{{ {dice.choice(VALUES)} }}}}",
            dice.choice(["{# why #}", tag("set x = distro ~ 'a'") + "{{ x }}", "{% raw %}{{ a }}{% endraw %}"]),
            tag(f"if {condition}") + inner + tag("else") + "c" + tag("endif"),
            tag(f"if {condition}") + inner + tag("endif"),
            tag("for key in public_ssh_keys") + inner + "{{ loop.index }}{{ key }}" + tag("endfor"),
            tag("for key, value in ds.meta_data.items()") + "{{ key }}={{ value }}" + inner + tag("endfor"),
        ][kind]

    return "".join(piece() for _ in range(dice.randrange(1, 5)))


def test_jinja_renders_as_in_cloud_init(bench):
    dice = random.Random(SEED)
    parts = [f"## template: jinja\n#!/bin/sh\n# {template(dice)}.\n" for _ in range(200)]
    data = bench.write("instance.json", json.dumps(INSTANCE))
    payload = mime(*(("Content-Type: text/jinja2\n", part) for part in parts))
    real = bench.cloud_init(payload, "--instance-data", data)["scripts"]
    for part, name in zip(parts, sorted(real), strict=True):
        assert bench.ours("unpack", bench.write("a", part), "--instance-data", data).decode() == real[name], part
    report = json.loads(
        bench.ours("validate", "--format=json", bench.write("all", payload), "--instance-data", data, code=None)
    )
    assert [
        each for each in report["diagnostics"] if each["rule"] == "boot/jinja" and each["severity"] == "error"
    ] == []


def test_shellchecks_remarks_stand_at_the_authors_line(bench):
    name = bench.write("a.yaml", "#cloud-config\nruncmd:\n  - date\n  - cd /srv\n  - date\n")
    found = json.loads(bench.ours("validate", "--format=json", "--shellcheck", name))["diagnostics"]
    assert [(each["line"], each["column"], each["message"][:6]) for each in found] == [(4, 5, "SC2164")]
