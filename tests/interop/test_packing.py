"""Over random fragments, flags and providers, a packed payload boots as its plainest spelling does."""

import base64
import json
import random

import pytest
from conftest import mime
from test_cloud_init import on_disk
from test_ignition import config, embedded, random_config

APPENDING = "list(append)+dict(no_replace,recurse_list)+str()"
WORDS = ["alpha ", "é", "日本", "\n", "--B", "=41", ": ", "#", "MIME-Version: 1.0"]


def text(dice):
    return "".join(dice.choices(WORDS, k=dice.randrange(1, 200)))


def cloud_config(dice, number):
    file = {"path": f"/etc/{number}", "encoding": "b64", "content": base64.b64encode(text(dice).encode()).decode()}
    settings = {"write_files": [file], "bootcmd": [f"echo {number}"], "final_message": text(dice)}
    if dice.random() < 0.6:
        settings["merge_how"] = dice.choice(
            [APPENDING, APPENDING.replace("append", "prepend"), "dict(recurse_list)+list(recurse_dict)"]
        )
    return "#cloud-config\n" + json.dumps(settings, ensure_ascii=False, indent=1) + "\n"


def fragment(dice, number):
    patch = [{"op": "replace", "path": "/write_files/0/content", "value": "cGF0Y2hlZAo="}]
    return dice.choice(
        [
            cloud_config(dice, number),
            cloud_config(dice, number),
            f"#!/bin/sh\n# {number}\ncat <<'END'\n{text(dice)}\nEND\n",
            f"#cloud-boothook\n#!/bin/sh\necho {number}\n",
            "#cloud-config-jsonp\n" + json.dumps(patch),
        ]
    )


def part(body, headers):
    return f"Content-Transfer-Encoding: base64\n{headers}", base64.b64encode(body.encode()).decode()


def boot(bench, payload, index):
    seen = bench.cloud_init(payload, f"--launch-index={index}")
    assert seen["error"] is None
    scripts = [body for _, body in sorted(seen["scripts"].items())]
    return on_disk(seen["cloud_config"]), scripts, sorted(seen["boothooks"].values())


@pytest.mark.parametrize("seed", range(30))
def test_cloud_init(bench, seed):
    dice = random.Random(seed)
    bodies = [cloud_config(dice, 0)] + [fragment(dice, number) for number in range(1, dice.randrange(2, 7))]
    headers = [""] + [dice.choice(["", "", "Launch-Index: 0\n", "Launch-Index: 1\n"]) for _ in bodies[1:]]
    names = [
        bench.write(f"{dice.choice('zam')}{number}", mime(part(body, header)) if header else body)
        for number, (body, header) in enumerate(zip(bodies, headers, strict=True))
    ]
    provider = dice.choice(["aws", "digitalocean", "hetzner", "eks", "nova", "ibm"])
    flags = [flag for flag in ["--gzip", "--minify", "--mime"] if dice.random() < 0.6]
    # Many of these merges lose something, which the plainest spelling must lose too.
    packed = bench.ours("pack", *names, f"--provider={provider}", "--allow=merge", *flags)
    if packed.startswith(b"H4sI"):
        packed = base64.b64decode(packed)
    plainest = mime(*map(part, bodies, headers))
    index = dice.randrange(2)
    assert boot(bench, packed, index) == boot(bench, plainest, index)


@pytest.mark.parametrize("seed", range(12))
def test_ignition(bench, seed):
    dice = random.Random(f"packing {seed}")
    fragments = [random_config(dice) for _ in range(dice.randrange(1, 4))]
    names = [bench.write(f"{number}.ign", body) for number, body in enumerate(fragments)]
    flags = [flag for flag in ["--gzip", "--minify"] if dice.random() < 0.6]
    provider = dice.choice(["gcp", "digitalocean", "heat", "aws"])
    packed = bench.ours("pack", *names, f"--provider={provider}", "--limit=4000000", *flags)
    plainest = config(merge=[embedded(body.encode()) for body in fragments])
    assert bench.ignition(packed) == bench.ignition(plainest)
