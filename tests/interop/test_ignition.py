"""The real Ignition engine sees the same config before and after each transformation."""

import base64
import gzip
import hashlib
import json
import random
from urllib.parse import quote

import pytest
from conftest import SAMPLES


def embedded(data, packed=False):
    source = "data:;base64," + base64.b64encode(gzip.compress(data) if packed else data).decode()
    return {"source": source, "compression": "gzip" if packed else ""}


def config(version="3.3.0", files=(), **references):
    return json.dumps({"ignition": {"version": version, "config": references}, "storage": {"files": list(files)}})


def hashed(data):
    return {**embedded(data), "verification": {"hash": "sha512-" + hashlib.sha512(data).hexdigest()}}


def random_config(dice, depth=0):
    def contents():
        text = "".join(dice.choices(["echo ", "é", "%", "\n", '"a"', "#", "+ "], k=dice.randrange(900))).encode()
        data = dice.choice([text, text, dice.randbytes(dice.choice([10, 30_000])), bytes(5000) + text])
        return embedded(data, packed=dice.random() < 0.5)

    paths = dice.sample(range(12), dice.randrange(1, 9))
    files = [{"path": f"/opt/{path}", "overwrite": True, "contents": contents()} for path in paths]
    files.append({"path": f"/opt/hashed-{dice.random()}", "contents": hashed(b"pinned"), "append": [contents()]})
    children = [random_config(dice, depth + 1).encode() for _ in range(dice.choice([0, 0, 1, 2]) * (depth == 0))]
    merge = [dice.choice([embedded, hashed])(child) for child in children]
    return config(dice.choice(["3.1.0", "3.3.0"]), files, merge=merge)


@pytest.mark.parametrize("seed", range(12))
def test_compression_changes_nothing_that_the_engine_sees(bench, seed):
    before = random_config(random.Random(seed))
    after = bench.ours("compress", bench.write("a.ign", before))
    assert len(after) < len(before)
    assert bench.ignition(after) == bench.ignition(before)
    assert bench.ignition(bench.ours("unpack", "--ignition", bench.write("b.ign", after))) == bench.ignition(before)


@pytest.mark.parametrize("seed", range(6))
def test_fragments_merge_as_the_engine_merges_children(bench, seed):
    dice = random.Random(100 + seed)
    fragments = [random_config(dice), config(replace=hashed(random_config(dice, 1).encode())), random_config(dice, 1)]
    dice.shuffle(fragments)
    names = [bench.write(f"{number}.ign", text) for number, text in enumerate(fragments)]
    by_engine = bench.ignition(config(merge=[embedded(text.encode()) for text in fragments]))
    for flags in ([], ["--gzip"]):
        assert bench.ignition(bench.ours("pack", *names, *flags)) == by_engine


def test_files_that_heat_adds_survive_the_wrapper(bench):
    wrapper = json.loads(bench.ours("pack", SAMPLES / "butane", "--provider=heat", "--gzip"))
    added = {"filesystem": "root", "path": "/var/lib/cloud/data/cfn-init-data", "contents": {"source": "data:,a"}}
    wrapper["storage"] = {"files": [added]}
    paths = [file["path"] for file in bench.ignition(json.dumps(wrapper))["storage"]["files"]]
    assert added["path"] in paths and "/usr/local/bin/check-proxy" in paths


def test_the_butane_samples_boot_and_fit_aws(bench):
    plain = bench.ours("pack", SAMPLES / "butane", "--no-gzip")
    fitted = bench.ours("pack", SAMPLES / "butane", "--provider=aws")
    assert bench.ignition(fitted) == bench.ignition(plain)
    # Butane gzips each file by itself; the sites alone are then too much.
    sites = [gzip.compress(path.read_bytes(), 9) for path in (SAMPLES / "butane/files/sites").iterdir()]
    as_butane = config(files=[{"path": "/etc/proxy/sites/a.conf", "contents": embedded(site)} for site in sites])
    assert len(fitted) <= 16_384 < len(json.dumps(json.loads(as_butane), separators=(",", ":")))
    for sample in ("heat/agent.bu", "ignition"):
        assert bench.ignition(bench.ours("pack", SAMPLES / sample))["systemd"]["units"]


def test_a_pointers_hash_is_one_that_the_engine_accepts(bench):
    large = config(files=[{"path": "/opt/a"}])
    url = "data:," + quote(large)
    pointer = bench.ours("generate", "pointer", "--url", url, bench.write("large.ign", large))
    assert bench.ignition(pointer) == bench.ignition(large)


def child(*files):
    return embedded(config(files=files).encode())


FILE = {"path": "/opt/a", "contents": embedded(b"a", packed=True)}
REFUSED = [
    ("boot/content-encoding", config(files=[{**FILE, "contents": {"source": "data:,a", "compression": "gzip"}}])),
    ("boot/hash", config(merge=[{**hashed(b"other"), **child(FILE)}])),
    ("boot/child-config", config(merge=[child({"path": "relative"})])),
    ("boot/child-config", config(merge=[embedded(b"variant: fcos\nversion: 1.4.0\n")])),
    ("boot/link-target", json.dumps({"ignition": {"version": "3.2.0"}, "storage": {"links": [{"path": "/opt/a"}]}})),
    ("boot/encoding-layers", gzip.compress(config().encode())),
    ("merge/inherited", config(files=[FILE], merge=[child({**FILE, "contents": {"source": "data:,b"}})])),
    (
        "merge/invalid-result",
        config(files=[{**FILE, "user": {"id": 0}}], merge=[child({**FILE, "user": {"name": "a"}})]),
    ),
    (
        "boot/certificate",
        json.dumps(
            {"ignition": {"version": "3.3.0", "security": {"tls": {"certificateAuthorities": [embedded(b"a")]}}}}
        ),
    ),
]


@pytest.mark.parametrize(("rule", "payload"), REFUSED, ids=[claim[0] for claim in REFUSED])
def test_the_engine_refuses_what_the_rule_says(bench, rule, payload):
    assert rule in bench.rules(payload)
    bench.run("ignition-sees", bench.write("refused", payload), code=1)


@pytest.mark.parametrize(
    ("rule", "references"),
    [("merge/empty-child", {"merge": [{"source": "data:,"}]}), ("merge/replace-drops", {"replace": child()})],
)
def test_the_engine_drops_what_the_rule_says(bench, rule, references):
    payload = config(files=[FILE], **references)
    assert rule in bench.rules(payload)
    assert bench.ignition(payload) == {}
