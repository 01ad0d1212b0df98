"""The real cloud-init reads back what was packed."""

import base64
import email
import email.policy
import gzip
import json
import random

import pytest
from conftest import SAMPLES, mime

READERS = ["cloud-init-sees", "cloud-init-sees-old"]
FILLER = "".join(f"echo step {number} of the installation\n" for number in range(80))
SCRIPTS = {
    "zeta café.sh": f"#!/bin/sh\n# Grüße = 世界 🚀 \n{FILLER}",
    "dir/alpha.sh": "#!/bin/sh\n--+_\n--+_--\n--B\nFrom me\n" + "x" * 1500 + "\n\n",
    "alpha.sh": f"#!/bin/sh\n{FILLER}echo no final newline",
    'qu"ote;.sh': "#!/bin/sh\necho '" + "日本語" * 400 + "'\r",
    "runcmd": "#!/bin/sh\necho MIME-Version: 1.0\n",
}
CONFIG = "#cloud-config\nruncmd: [date]\nfinal_message: |\n  né 日本\n"


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    "flags", ["", "--gzip", "--base64", "--gzip --provider=hetzner", "--gzip --provider=digitalocean"]
)
def test_every_body_arrives_intact_and_in_order(bench, reader, flags):
    names = [bench.write(name, body) for name, body in SCRIPTS.items()]
    boot = bench.write("boot.sh", "#!/bin/sh\necho é\n") + ":x-shellscript-per-boot"
    setting = "--merge-type=list(append)+dict(no_replace,recurse_list)+str()"
    more = bench.write("b.yaml", "#cloud-config\nruncmd: [uptime]\n")
    payload = bench.ours("pack", bench.write("a.yaml", CONFIG), more, *names, boot, setting, *flags.split())
    assert (b"application/gzip" in payload) == ("digitalocean" in flags)
    if "base64" in flags or "hetzner" in flags:
        payload = base64.b64decode(payload, validate=True)
    seen = bench.cloud_init(payload, reader=reader)
    assert (seen["error"], seen["warnings"]) == (None, [])
    assert seen["scripts"].pop("per-boot/boot.sh") == "#!/bin/sh\necho é\n"
    assert [text for _, text in sorted(seen["scripts"].items())] == list(SCRIPTS.values())
    assert seen["cloud_config"] == {"runcmd": ["date", "uptime"], "final_message": "né 日本\n"}


@pytest.mark.parametrize("reader", READERS)
def test_a_lone_file_that_mentions_mime_arrives_intact(bench, reader):
    script = "#!/bin/sh\necho 'MIME-Version: 1.0 é 日'\n"
    assert bench.cloud_init(bench.ours("pack", bench.write("a.sh", script)), reader=reader)["scripts"] == {
        "a.sh": script
    }


def test_a_strict_reader_finds_no_defect(bench):
    payload = bench.ours("pack", *[bench.write(name, body) for name, body in SCRIPTS.items()], "--provider=eks")
    message = email.message_from_bytes(payload, policy=email.policy.strict)
    assert [part.get_payload(decode=True).decode() for part in message.iter_parts()] == list(SCRIPTS.values())


def test_a_template_is_rendered_from_every_form(bench):
    template = bench.write("t.yaml", "## template: jinja\n#cloud-config\nfqdn: {{ v1.region }}\n")
    data = bench.write("data.json", json.dumps({"v1": {"region": "north"}}))
    for flags in (["--merge", "--minify"], ["--gzip", "--provider=lxd"]):
        payload = bench.ours("pack", template, bench.write("a.sh", SCRIPTS["alpha.sh"]), *flags)
        assert bench.cloud_init(payload, "--instance-data", data)["cloud_config"] == {"fqdn": "north"}


def on_disk(config):
    for file in config.get("write_files", []):
        encoding, content = file.pop("encoding", ""), file["content"].encode()
        content = base64.b64decode(content) if "b64" in encoding else content
        file["content"] = gzip.decompress(content) if "gz" in encoding else content
    return config


@pytest.mark.parametrize("flags", ["--minify", "--minify --gzip", "--merge", "--minify --gzip --provider=scaleway"])
def test_respelling_keeps_the_config_and_its_files(bench, flags):
    dice = random.Random(flags)
    pieces = ["\n", " ", "\t", "é", "日", "#", ": ", "\r\n", "\x85", "'", '"', "\\", "word", "MIME-Version:", "\x1b"]
    contents = ["".join(dice.choices(pieces, k=dice.randrange(30))).encode() for _ in range(40)]
    files = [
        {"path": f"/opt/{number}", "encoding": "gz+b64", "content": base64.b64encode(gzip.compress(data)).decode()}
        for number, data in enumerate([*contents, dice.randbytes(300), FILLER.encode()])
    ]
    words = ["yes", "0644", "12:30", "52:54:00:12:34:56", "2031-01-02", "1.10", "~", "=", "- a", "a: b", ""]
    config = f"#cloud-config\nwrite_files: {json.dumps(files)}\nruncmd: [{json.dumps(words)}]\n"
    config += "salt_minion: {conf: {on: 0644, day: 2031-01-02, big: 1.0e+30, none: ~, raw: !!binary /w==}}\n"
    payload = bench.ours("pack", bench.write("a.yaml", config), *flags.split())
    assert on_disk(bench.cloud_init(payload)["cloud_config"]) == on_disk(bench.cloud_init(config)["cloud_config"])


def test_the_merged_view_is_cloud_inits(bench):
    patch = '#cloud-config-jsonp\n[{"op": "copy", "from": "/packages/0", "path": "/runcmd/0"}]'
    payload = bench.ours("pack", SAMPLES / "cloud-init", bench.write("patch", patch), "--allow=boot/script-order")
    ours = bench.ours("inspect", "--merged", "--format=json", bench.write("packed", payload))
    assert json.loads(ours) == bench.cloud_init(payload)["cloud_config"]


def gzip_part(text, headers=""):
    headers += "Content-Type: application/gzip\nContent-Transfer-Encoding: base64\n"
    return headers, base64.b64encode(gzip.compress(text.encode())).decode()


def named(name):
    return f"Content-Disposition: attachment; filename={name}\n"


A = "#cloud-config\nruncmd: [a]\n"
B = "#cloud-config\nruncmd: [b]\n"
APPEND = "list(append)+dict(recurse_list)"
SH = "#!/bin/sh\n"
# The rule, a payload that trips it, and the config and scripts that cloud-init is left with.
CLAIMS = [
    ("syntax/header", "# cloud-config\nruncmd: [a]\n", None, {}),
    ("syntax/header", "\n" + mime(("", A)), None, {}),
    ("syntax/header", mime(("", A)).removeprefix("MIME-Version: 1.0\n"), None, {}),
    ("syntax/text-encoding", "\ufeff" + A, None, {}),
    ("syntax/yaml", mime(("", A), ("", "#cloud-config\nfqdn:\ta\n")), {"runcmd": ["a"]}, {}),
    ("syntax/not-a-mapping", mime(("", A), ("", "#cloud-config\nfqdn:a\n")), {"runcmd": ["a"]}, {}),
    ("syntax/damaged-layer", gzip.compress(A.encode()) + b"\n", None, {}),
    ("syntax/mime", mime(("", A)).replace("--B", "B"), None, {}),
    ("boot/shebang", " " + SH, None, {"part-001": " " + SH}),
    ("boot/script-encoding", b"#!/bin/sh\n# caf\xe9\n", None, {}),
    ("boot/script-encoding", SH + "a\r\n", None, {"part-001": SH + "a\r\n"}),
    ("boot/mime-lost-text", mime(("", A)) + "\n" + SH, {"runcmd": ["a"]}, {}),
    ("boot/non-ascii", mime(("", SH + "# é")), None, {}),
    ("boot/non-ascii", mime(("", SH + "echo 日")), None, {"part-001": SH + "echo \\u65e5"}),
    ("boot/non-ascii", mime(gzip_part(SH + "# é")), None, {}),
    ("boot/non-ascii", SH + "echo MIME-Version: é", None, {}),
    ("boot/type-mismatch", mime(("", A), ("Content-Type: text/cloud-config\n", SH + "date")), {"runcmd": ["a"]}, {}),
    ("boot/unhandled-type", mime(("Content-Type: text/yaml\n", A)), None, {}),
    ("boot/undeclared-encoding", mime(("", base64.b64encode(A.encode()).decode())), None, {}),
    ("boot/undeclared-encoding", mime(("Content-Transfer-Encoding: base64 \n", "IyEvYmluL3NoCg==")), None, {}),
    ("boot/encoding-layers", gzip.compress(gzip.compress(A.encode())), None, {}),
    ("boot/ignition-in-mime", mime(("", '{"ignition": {"version": "3.0.0"}}')), None, {}),
    ("boot/archive", "#cloud-config-archive\n- '#!/bin/sh'\n- {type: script, content: a}\n", None, {}),
    ("boot/jsonp", mime(("", A), ("", '#cloud-config-jsonp\n[{"op": "remove", "path": "/x"}]')), {"runcmd": ["a"]}, {}),
    ("boot/launch-index", mime(("Launch-Index: first\n", SH)), None, {}),
    ("boot/script-name", mime((named('"!!"'), SH)), None, {}),
    ("boot/duplicate-key", A + "runcmd: [b]\n", {"runcmd": ["b"]}, {}),
    ("boot/jinja", "## template: jinja\n#!/bin/bash\necho ${#a}\n", None, {}),
    ("boot/jinja", "\n## template: jinja\n" + SH, None, {}),
    ("boot/jinja", "## template: jinja\n#!/bin/sh\necho {{.State}}\n", None, {}),
    ("boot/jinja", "## template: jinja\nruncmd: [a]\n", None, {}),
    ("boot/jinja", "## template: jinja\n# why\n" + A, None, {}),
    ("boot/type-mismatch", SH + A, None, {"part-001": SH + A}),
    ("boot/joined-lines", "#cloud-config\nruncmd:\n- >\n  #!/bin/sh\n  a\n", {"runcmd": ["#!/bin/sh a\n"]}, {}),
    ("boot/jinja-not-rendered", SH + "{{ v1.region }}", None, {"part-001": SH + "{{ v1.region }}"}),
    ("boot/dropped-negation", "#cloud-config\nruncmd:\n- ! a\n", {"runcmd": ["a"]}, {}),
    ("boot/cut-by-comment", "#cloud-config\nruncmd:\n- echo 'b #c'\n", {"runcmd": ["echo 'b"]}, {}),
    ("merge/replaced", mime((f"Merge-Type: {APPEND}\n", A), ("", B)), {"runcmd": ["b"]}, {}),
    ("merge/setting", mime(("", A), ("Merge-Type: list(append)\n", B)), {"runcmd": ["a"]}, {}),
    ("merge/setting", mime(("", A), (f"merge-type: {APPEND}\n", B)), {"runcmd": ["b"]}, {}),
    ("merge/setting", mime(("", A), gzip_part(B, f"Merge-Type: {APPEND}\n")), {"runcmd": ["b"]}, {}),
    ("merge/discarded", mime(("", A), ("Merge-Type: list(append)+dict()\n", B)), {"runcmd": ["a"]}, {}),
    ("merge/script-name", mime((named('"a b"'), SH + "1"), (named("ab"), SH + "2")), None, {"ab": SH + "2"}),
]


def test_parts_for_different_instances_never_meet(bench):
    payload = mime(("Launch-Index: 0\n", A), ("Launch-Index: 1\n", B))
    assert bench.rules(payload) == []
    assert bench.cloud_init(payload, "--launch-index", "0")["cloud_config"] == {"runcmd": ["a"]}


@pytest.mark.parametrize(("rule", "payload", "config", "scripts"), CLAIMS, ids=[claim[0] for claim in CLAIMS])
def test_cloud_init_does_what_the_rule_says(bench, rule, payload, config, scripts):
    assert rule in bench.rules(payload)
    data = bench.write("data.json", json.dumps({"v1": {"region": "north"}}))
    seen = bench.cloud_init(payload, "--instance-data", data, "--launch-index", "0")
    assert (seen["cloud_config"], seen["scripts"]) == (config, scripts)
