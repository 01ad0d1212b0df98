"""Realistic sets of user-data, built from the samples and from files in Debian's packages."""

from __future__ import annotations

import base64
import gzip
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "userdata-bench"
PACKAGES = ["ca-certificates", "cloud-guest-utils", "dracut-core", "initramfs-tools-core", "systemd", "udev"]

Files = dict[str, str]


@dataclass
class Pools:
    """Real files by kind, each in the order of its path."""

    scripts: Files
    units: Files
    settings: Files
    certificates: Files


def load_pools() -> Pools:
    tree = CACHE / "tree"
    if not tree.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", *PACKAGES], cwd=CACHE, check=True, capture_output=True)
        for package in sorted(CACHE.glob("*.deb")):
            subprocess.run(["dpkg", "-x", package, tree], check=True)
    texts: Files = {}
    for path in sorted(tree.rglob("*")):
        if path.is_file() and not path.is_symlink() and (data := path.read_bytes()).isascii() and b"\0" not in data:
            texts[f"{len(texts):04}-{path.name}"] = data.decode()

    def ending(*suffixes: str) -> Files:
        return {name: text for name, text in texts.items() if name.endswith(suffixes)}

    scripts = {name: text for name, text in texts.items() if text.startswith(("#!/bin/sh", "#!/bin/bash"))}
    return Pools(scripts, ending(".service"), ending(".conf", ".rules"), ending(".crt"))


def take(pool: Files, count: int, least: int = 200, most: int = 40_000) -> Files:
    """`count` files within the sizes, spread evenly over the pool so that they are not all of one family."""
    fitting = [(name, text) for name, text in pool.items() if least <= len(text) <= most]
    return dict(fitting[:: max(1, len(fitting) // count)][:count])


def as_butane_writes(data: bytes) -> dict[str, str]:
    """The shortest of percent-encoding, base64, and base64 of gzip."""
    plain = min("data:," + quote(data, safe="!*'()"), "data:;base64," + base64.b64encode(data).decode(), key=len)
    packed = "data:;base64," + base64.b64encode(gzip.compress(data, 9, mtime=0)).decode()
    if len(packed) + 4 < len(plain):
        return {"compression": "gzip", "source": packed}
    return {"compression": "", "source": plain}


def ignition(files: Files, units: Files) -> str:
    entries = [
        {"path": f"/etc/node/{name[5:]}.{name[:4]}", "contents": as_butane_writes(text.encode()), "mode": 420}
        for name, text in files.items()
    ]
    config: dict[str, Any] = {"ignition": {"version": "3.3.0"}, "storage": {"files": entries}}
    if units:
        config["systemd"] = {"units": [{"contents": text, "name": name} for name, text in units.items()]}
    return json.dumps(config, separators=(",", ":"))


def cloud_config(files: Files, encoded_every: int, encoding: str = "b64") -> str:
    """`write_files` as people write it, with every `encoded_every`th file encoded."""
    lines = ["#cloud-config", "write_files:"]
    for number, (name, text) in enumerate(files.items()):
        lines += [f"  - path: /etc/node/{name}", "    owner: root:root", "    permissions: '0644'"]
        if encoded_every and number % encoded_every == 0:
            data = gzip.compress(text.encode(), 9, mtime=0) if encoding == "gz+b64" else text.encode()
            lines += [f"    encoding: {encoding}", f"    content: {base64.b64encode(data).decode()}"]
        else:
            lines += ["    content: |2", *(f"      {line}" if line else "" for line in text.splitlines())]
    return "\n".join(lines) + "\n"


def ignition_sets(pools: Pools) -> dict[str, str]:
    sites = {f"{n:04}-{p.name}": p.read_text() for n, p in enumerate(sorted(ROOT.glob("samples/butane/files/*/*")))}
    small = take(pools.scripts, 70, most=1500) | take(pools.settings, 50, most=1500)
    return {
        "proxy sample (many small files)": ignition(sites, {}),
        "120 scripts and settings (many small files)": ignition(small, {}),
        "worker: 12 files, 4 units": ignition(
            take(pools.scripts, 5, most=4000) | take(pools.settings, 7, most=3000), take(pools.units, 4)
        ),
        "controller: 8 certificates, 14 files, 6 units": ignition(
            take(pools.certificates, 8) | take(pools.scripts, 6) | take(pools.settings, 8), take(pools.units, 6)
        ),
        "appliance: 40 long scripts, 20 units": ignition(take(pools.scripts, 40, least=2500), take(pools.units, 20)),
    }


def cloud_init_sets(pools: Pools) -> dict[str, Files]:
    sample = {path.name: path.read_text() for path in sorted(ROOT.glob("samples/cloud-init/*"))}
    worker = take(pools.settings, 8, most=3000) | take(pools.units, 4) | take(pools.scripts, 4, most=5000)
    cluster = take(pools.certificates, 6) | take(pools.scripts, 10, least=1000) | take(pools.units, 8)
    return {
        "web sample and 2 scripts": sample | {f"5{n}": t for n, t in take(pools.scripts, 2, 1500, 3000).items()},
        "12 scripts, nothing encoded": take(pools.scripts, 12, least=2000),
        "worker: 16 files (half base64)": {"files.yaml": cloud_config(worker, 2)},
        "cluster: 24 files (half base64), 3 scripts": take(pools.scripts, 3, most=2000)
        | {"files.yaml": cloud_config(cluster, 2)},
        "appliance: 50 files, all gzip and base64": {
            "files.yaml": cloud_config(take(pools.scripts, 50, least=1500), 1, "gz+b64")
        },
    }
