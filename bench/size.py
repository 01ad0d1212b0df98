#!/usr/bin/env python3
"""Compare our payloads' sizes with the peers', and print the tables of docs/performance.md.

Usage: PATH="$(tests/interop/tools/install-consumers):$PATH" bench/size.py USERDATA
"""

from __future__ import annotations

import base64
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import corpus

TERRAFORM = """
terraform {
  required_providers {
    cloudinit = { source = "hashicorp/cloudinit" }
  }
}
data "cloudinit_config" "set" {
  dynamic "part" {
    for_each = fileset("parts", "*")
    content {
      filename     = part.value
      content_type = endswith(part.value, ".yaml") ? "text/cloud-config" : "text/x-shellscript"
      content      = file("parts/${part.value}")
    }
  }
}
output "rendered" { value = data.cloudinit_config.set.rendered }
"""


def run(command: list[str], folder: Path, given: bytes = b"") -> bytes:
    return subprocess.run(command, cwd=folder, input=given, capture_output=True, check=True).stdout


def gzip_9(data: bytes) -> bytes:
    return run(["gzip", "-9n"], corpus.ROOT, data)


def gzip_wrapper(config: bytes) -> str:
    """What people do by hand: a config whose only child is the whole of theirs, gzipped."""
    child = {"compression": "gzip", "source": "data:;base64," + base64.b64encode(gzip_9(config)).decode()}
    return json.dumps({"ignition": {"version": "3.1.0", "config": {"replace": child}}}, separators=(",", ":"))


def row(name: str, sizes: list[int], ratios: list[float]) -> None:
    print("|", " | ".join([name, *(f"{size:,}" for size in sizes), *(f"{ratio:.3f}" for ratio in ratios)]), "|")


def summary(title: str, ratios: dict[str, float], subset: str = "") -> None:
    chosen = [ratio for name, ratio in ratios.items() if subset in name]
    print(f"- {title}: geometric mean {geometric_mean(chosen):.3f}, worst {max(chosen):.3f}")


def ignition(userdata: str, pools: corpus.Pools) -> None:
    print("| Ignition | As Butane writes it | `gzip -9` wrapper | `compress` | Ratio |\n|---|--:|--:|--:|--:|")
    ratios = {}
    for name, config in corpus.ignition_sets(pools).items():
        wrapper = gzip_wrapper(config.encode())
        ours = len(run([userdata, "compress"], corpus.ROOT, config.encode()))
        ratios[name] = ours / min(len(config), len(wrapper))
        row(name, [len(config), len(wrapper), ours], [ratios[name]])
    print()
    summary("Ignition", ratios)
    summary("Ignition, many small files", ratios, "many small")


def cloud_init_sizes(userdata: str, parts: corpus.Files, folder: Path) -> list[int]:
    (folder / "parts").mkdir()
    for name, text in parts.items():
        (folder / "parts" / name).write_text(text)
    (folder / "main.tf").write_text(TERRAFORM)
    run(["terraform", "init"], folder)
    run(["terraform", "apply", "-auto-approve"], folder)
    terraform = base64.b64decode(run(["terraform", "output", "-raw", "rendered"], folder))
    kinds = {name: "cloud-config" if name.endswith(".yaml") else "x-shellscript" for name in sorted(parts)}
    make_mime = gzip_9(
        run(["make-mime", *(f"--attach={name}:{kind}" for name, kind in kinds.items())], folder / "parts")
    )
    # Debian's scripts were not written as user-data, so what the checks think of them is beside the point.
    ours = [len(run([userdata, "pack", "parts", "--gzip", "--force", *flags], folder)) for flags in ([], ["--minify"])]
    return [sum(len(text.encode()) for text in parts.values()), len(make_mime), len(terraform), *ours]


def cloud_init(userdata: str, pools: corpus.Pools) -> None:
    print("\n| cloud-init | As written | `make-mime`, `gzip -9` | Terraform | `pack --gzip` | `--minify` |", end="")
    print(" Ratio | Minified |\n|---|--:|--:|--:|--:|--:|--:|--:|")
    untouched, minified = {}, {}
    for name, parts in corpus.cloud_init_sets(pools).items():
        with tempfile.TemporaryDirectory() as folder:
            sizes = cloud_init_sizes(userdata, parts, Path(folder))
        untouched[name], minified[name] = (ours / min(sizes[1:3]) for ours in sizes[3:])
        row(name, sizes, [untouched[name], minified[name]])
    print()
    summary("cloud-init, bodies untouched", untouched)
    summary("cloud-init, `--minify`", minified)
    summary("cloud-init, `--minify`, half the files base64", minified, "half base64")


if __name__ == "__main__":
    program, all_pools = str(Path(sys.argv[1]).resolve()), corpus.load_pools()
    ignition(program, all_pools)
    cloud_init(program, all_pools)
