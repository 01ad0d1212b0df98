#!/usr/bin/env python3
"""Show that hostile input is refused at once, and that cost grows in proportion below the limits.

Usage: bench/scaling.py USERDATA
Every run has 1 GB of address space. Needs GNU time and prlimit.
"""

from __future__ import annotations

import gzip
import hashlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import reduce
from pathlib import Path

COMMANDS = ["validate f", "pack f --force", "compress f --force", "size-check f", "unpack f", "inspect f", "diff f f"]


def mime(bodies: list[str]) -> str:
    parts = "".join(f"--B\n\n{body}\n" for body in bodies)
    return f"MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n{parts}--B--\n"


def ignition(files: list[dict[str, object]]) -> str:
    return json.dumps({"ignition": {"version": "3.4.0"}, "storage": {"files": files}})


def hostile() -> dict[str, bytes | None]:
    """`None` stands for input that never ends."""
    aliases = "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
    return {
        "gzip bomb of 1 GB": gzip.compress(b"#" * (1 << 24)) * 64,
        "alias expansion": f"#cloud-config\na0: &a0 x\n{aliases}".encode(),
        "deep nesting": b"#cloud-config\na: " + b"[" * 1_000_000,
        "endless layers": reduce(lambda inner, _: gzip.compress(inner), range(200), b"#!/bin/sh"),
        "a million parts": mime(["#!/bin/sh"] * 1_000_000).encode(),
        "ten million tiny values": b"#cloud-config\na: [" + b"1," * 10_000_000 + b"1]",
        "endless input": None,
    }


GROWING: dict[str, Callable[[int], str]] = {
    "many parts": lambda n: mime(
        [f"#cloud-config\nmerge_how: list(append)+dict(recurse_list)\nruncmd: [a{i}]" for i in range(n)]
    ),
    "many merged keys": lambda n: mime(
        [f"#cloud-config\nmerge_how: dict()\napt: {{debconf_selections: {{a{i}: a, b{i}: b}}}}" for i in range(n)]
    ),
    "many patches": lambda n: mime(
        ["#cloud-config\nautoinstall: {version: 1}"]
        + [f'#cloud-config-jsonp\n[{{"op": "add", "path": "/autoinstall/a{i}", "value": 1}}]' for i in range(n - 1)]
    ),
    "values up to the limit": lambda n: "#cloud-config\npackages: [" + "a, " * (99 * n) + "]\n",
    "many scripts": lambda n: mime([f"#!/bin/sh\necho {i}" for i in range(n)]),
    "many files": lambda n: ignition([{"path": f"/{i}", "contents": {"source": f"data:,{i}"}} for i in range(5 * n)]),
    "many findings": lambda n: "#cloud-config\n" + "".join(f"key{i}: 1\n" for i in range(5 * n)),
    "findings on one line": lambda n: "#cloud-config\nruncmd: [" + "é, 1.10, " * (5 * n) + "]\n",
    "one very long line": lambda n: "#!/bin/sh\n" + "".join(f"TOKEN=$a{i} ${{b {{{{ " for i in range(20 * n)),
}


def instance(name: str, word: str) -> str:
    text = f"#cloud-config\\nhostname: {name}\\nruncmd: [echo ${{{word}}}]\\n"
    return f'resource "aws_instance" "{name}" {{\n  user_data = "{text}"\n}}\n'


def locals_of(values: dict[str, str]) -> str:
    return "locals {\n" + "".join(f"  {name} = {value}\n" for name, value in values.items()) + "}\n"


def module_call(name: str, source: str) -> str:
    return f'module "{name}" {{\n  source = "{source}"\n  name = "{name}"\n}}\n'


def module_of(variables: int) -> str:
    unused = "".join(f'variable "v{i}" {{\n  default = {i}\n}}\n' for i in range(variables))
    return unused + 'variable "name" {\n  type = string\n}\n' + instance("web", "var.name")


def instances(count: int, word: str) -> str:
    """`word` is an expression, with `#` for the number of the instance."""
    return "".join(instance(f"web{i}", word.replace("#", str(i))) for i in range(count))


# Each gives the files of a tree with as many sites as it is asked for. Calls are followed only from a file that
# mentions user-data.
TERRAFORM: dict[str, Callable[[int], dict[str, str]]] = {
    "many files in a folder": lambda n: {
        f"web{i}.tf": locals_of({f"port{i}": "80"}) + instance(f"web{i}", f"local.port{i}") for i in range(n)
    },
    "many locals": lambda n: {
        "locals.tf": locals_of({f"port{i}": str(i) for i in range(10 * n)}),
        "main.tf": instances(n, "local.port#"),
    },
    "many resources in one file": lambda n: {"main.tf": instances(n, "#")},
    "many files that use one large map": lambda n: {
        "locals.tf": locals_of({"ports": json.dumps({f"web{i}": i for i in range(n)})}),
        **{f"web{i}.tf": instance(f"web{i}", f"local.ports.web{i}") for i in range(n)},
    },
    "many calls of one module": lambda n: {
        "main.tf": "# user_data\n" + "".join(module_call(f"web{i}", "./web") for i in range(n)),
        "web/main.tf": module_of(n),
    },
    "many folders that call one module": lambda n: {
        "web/main.tf": module_of(n),
        **{f"site{i}/main.tf": "# user_data\n" + module_call(f"web{i}", "../web") for i in range(n)},
    },
}


def over_the_limit(name: str) -> str:
    """A script of 40 kB, which is still over EC2's limit after gzip, so that each gets the whole advice."""
    lines = "".join(f"echo {hashlib.sha256(f'{name} {i}'.encode()).hexdigest()}\n" for i in range(570))
    return f'resource "aws_instance" "{name}" {{\n  user_data = <<EOF\n#!/bin/sh\n{lines}EOF\n}}\n'


def unquoted_modes(count: int) -> str:
    return "#cloud-config\nwrite_files:\n" + "".join(f"- {{path: /{i}, permissions: 0644}}\n" for i in range(count))


# The command, and the files of a tree of the size asked for.
TREES: dict[str, tuple[str, Callable[[int], dict[str, str]]]] = {
    **{name: ("validate .", make) for name, make in TERRAFORM.items()},
    "many payloads over their limit": (
        "validate .",
        lambda n: {f"web{i}.tf": over_the_limit(f"web{i}") for i in range(n // 10)},
    ),
    "many fixes in one file": ("validate . --fix", lambda n: {"web.yaml": unquoted_modes(n)}),
    "the patch of those fixes": ("validate . --diff", lambda n: {"web.yaml": unquoted_modes(n)}),
    "many files with a fix": ("validate . --fix", lambda n: {f"web{i}.yaml": unquoted_modes(1) for i in range(n)}),
}


def measure(userdata: str, command: str, folder: Path) -> tuple[float, float, int]:
    """Seconds, megabytes and the exit status."""
    limited = ["/usr/bin/time", "-f", "%M", "prlimit", f"--as={1 << 30}", userdata, *command.split()]
    start = time.perf_counter()
    done = subprocess.run(limited, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    return seconds, int(done.stderr.split()[-1]) / 1024, done.returncode


def main(userdata: str, folder: Path) -> None:
    path = folder / "f"
    print("| Input | Slowest command, s | Most memory, MB | Exit statuses |\n|---|--:|--:|---|")
    for name, data in hostile().items():
        path.unlink(missing_ok=True)
        path.symlink_to("/dev/zero") if data is None else path.write_bytes(data)
        seconds, memory, statuses = zip(*(measure(userdata, command, folder) for command in COMMANDS), strict=True)
        print(f"| {name} | {max(seconds):.2f} | {max(memory):.0f} | {sorted(set(statuses))} |")
    path.unlink()
    print("\n| Input | Small: s, MB | Ten times that: s, MB | Ratio | Exit statuses |\n|---|--:|--:|--:|---|")
    commands = [command for command in COMMANDS if not command.startswith("compress")] + ["inspect f --merged"]
    for name, make in GROWING.items():
        print_growth(name, [fastest(userdata, commands, {"f": make(size)}) for size in (1000, 10_000)])
    print("\n| Tree | Small: s, MB | Ten times that: s, MB | Ratio | Exit statuses |\n|---|--:|--:|--:|---|")
    for name, (command, make_tree) in TREES.items():
        print_growth(name, [fastest(userdata, [command], make_tree(size)) for size in (300, 3000)])


def fastest(userdata: str, commands: list[str], files: dict[str, str]) -> tuple[float, float, set[int]]:
    """The best of three runs, each on new files: seconds summed over the commands, the most memory, the statuses."""
    runs = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as scratch:
            for file, text in files.items():
                path = Path(scratch, file)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
            measured = [measure(userdata, command, Path(scratch)) for command in commands]
        seconds, memory, statuses = zip(*measured, strict=True)
        runs.append((sum(seconds), max(memory), set(statuses)))
    return min(runs, key=lambda run: run[0])


def print_growth(name: str, runs: list[tuple[float, float, set[int]]]) -> None:
    small, large = runs
    cells = " | ".join(f"{seconds:.2f}, {memory:.0f}" for seconds, memory, _ in runs)
    print(f"| {name} | {cells} | {large[0] / small[0]:.1f} | {sorted(small[2] | large[2])} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(sys.argv[1]).resolve()), Path(scratch))
