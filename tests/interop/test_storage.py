"""Generated storage fragments pass the upstream validators and shellcheck. The scripts are never run here."""

import pytest
import yaml

DISKS = ["--provider=aws", "--provider=gcp", "--provider=azure", '--model=it\'s "$(odd)"', "--device=/dev/disk/by-id/a"]


def fragment(bench, reader, disks):
    return bench.ours("generate", "instance-storage", "--for", reader, "--mount", "/var/a b'c%", disks)


@pytest.mark.parametrize("disks", DISKS)
def test_ignition(bench, disks):
    name = bench.write("a.ign", fragment(bench, "ignition", disks))
    assert bench.run("ignition-validate", name).stdout == b""
    bench.ours("unpack", name, "-o", "out", "--files")
    scripts = list(bench.folder.rglob("*.sh"))
    assert len(scripts) == ("--device" not in disks)
    for script in scripts:
        bench.run("shellcheck", script)


@pytest.mark.parametrize("disks", DISKS)
def test_cloud_config(bench, disks):
    text = fragment(bench, "cloud-config", disks)
    assert b"Valid schema" in bench.run("cloud-init-schema", "-c", bench.write("a.yaml", text)).stdout
    bench.run("shellcheck", bench.write("a.sh", yaml.safe_load(text)["bootcmd"][0][2]))
