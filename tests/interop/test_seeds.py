"""Our seed images as `isoinfo` reads them, and genisoimage's as we read them."""

import json

import pytest

CONFIG = b"#cloud-config\nhostname: lab\n"


@pytest.mark.parametrize("names", ["-R", "-J"])
@pytest.mark.parametrize(
    ("layout", "label", "path"),
    [("nocloud", b"cidata", "/user-data"), ("config-drive", b"config-2", "/openstack/latest/user_data")],
)
def test_isoinfo_reads_ours(bench, names, layout, label, path):
    bench.ours("generate", "seed", "--format", layout, "--user-data", bench.write("lab.yaml", CONFIG), "-o", "seed.iso")
    assert b"Volume id: " + label + b"\n" in bench.run("isoinfo", "-d", "-i", "seed.iso").stdout
    assert bench.run("isoinfo", names, "-x", path, "-i", "seed.iso").stdout == CONFIG


def make(bench, options, *names):
    for name in names:
        bench.write(name, CONFIG if name == "user-data" else "")
    bench.run("genisoimage", "-quiet", *options.split(), "-o", "seed.iso", *names)
    report = json.loads(bench.ours("validate", "--format=json", "seed.iso", code=None))
    return [found["message"] for found in report["diagnostics"]]


@pytest.mark.parametrize("options", ["-V cidata -J", "-V cidata -r", "-V CIDATA -J -R"])
def test_we_read_genisoimages(bench, options):
    assert make(bench, options, "user-data", "meta-data", "network-config") == []
    assert bench.ours("unpack", "seed.iso") == CONFIG


def test_a_seed_that_the_guest_passes_over_is_reported(bench):
    assert "labelled `seed`" in make(bench, "-V seed -J", "user-data", "meta-data")[0]
    assert "no `meta-data`" in make(bench, "-V cidata -J", "user-data")[0]
