"""Our YAML and MIME readers against PyYAML and Python's `email`, on generated input."""

import email
import hashlib
import json
import os
import random

import yaml
from conftest import SAMPLES

ROUNDS = int(os.environ.get("ROUNDS", "1500"))
YAML_PIECES = [
    *"\n\n\n   \t:-?,[]{}#&*!|>'\"%@\\=~.0é\r\x85\u2028",
    *["\n  ", "\n- ", ": ", "- ", " #", "a", "k: ", "&x ", "*x", "<<: ", "|-\n", ">+2\n", "---\n", "...\n", "!!str "],
    *["yes", "0644", "1:30", "1.5", "1.0e+3", "0x1F", "\\n", "\\u00e9", "{a: b}", "[a, b]", "\n\n"],
]
MIME_PIECES = [
    *["\n", "\n", "\r\n", "\r", "--B\n", "--B\n\n", "--B \t\r\n", "--B--\n", "--Bx\n", " --B\n", "--C\n", "text", " "],
    *[
        "Content-Type: text/plain\n",
        "Content-Type: multipart/mixed; boundary=C\n\n--C\n",
        "X: y\n",
        ":\n",
        "=41",
        "=\n",
    ],
    "\n--B\nContent-Transfer-Encoding: quoted-printable\n\n",
    "\n--B\nContent-Transfer-Encoding: BASE64\n\naGk=\n--B\n",
    '\n--B\nContent-Disposition: attachment;\n filename="a b"\n\n',
]


def loaded(text):
    """PyYAML's value in the spelling of our JSON, or None where it refuses the text."""

    def plain(value):
        if isinstance(value, dict):
            return {k if isinstance(k, str) else f"$key:{json.dumps(k)}": plain(v) for k, v in value.items()}
        return [plain(item) for item in value] if isinstance(value, list) else value

    try:
        return [plain(yaml.load(text, yaml.SafeLoader))]
    except (yaml.YAMLError, ValueError, TypeError):
        return None


def generated_yaml(dice, samples):
    if dice.random() < 0.5:
        return "#cloud-config\nk: " + "".join(dice.choices(YAML_PIECES, k=dice.randrange(1, 9)))
    text = dice.choice(samples)
    at = dice.randrange(len("#cloud-config\n"), len(text))
    return text[:at] + dice.choice(YAML_PIECES) + text[at + dice.randrange(3) :]


def test_yaml_is_read_as_pyyaml_reads_it(bench):
    dice = random.Random(1)
    samples = [path.read_text().replace("merge_how", "how") for path in SAMPLES.glob("cloud-init/*.yaml")]
    texts = {
        bench.write(f"in/{number}", text): text for number in range(ROUNDS) for text in [generated_yaml(dice, samples)]
    }
    report = json.loads(bench.ours("validate", "--format=json", "in", code=1))
    having = {
        rule: {found["file"] for found in report["diagnostics"] if found["rule"] == rule}
        for rule in ("syntax/yaml", "template/detected")
    }
    assert ROUNDS / 5 < len(having["syntax/yaml"]) < ROUNDS * 4 / 5
    for name, text in texts.items():
        if name not in having["template/detected"]:
            theirs = loaded(text)
            assert (name in having["syntax/yaml"]) == (theirs is None), repr(text)
            if theirs and isinstance(theirs[0], dict):
                ours = bench.ours("inspect", "--merged", "--show-secrets", "--format=json", name)
                assert json.loads(ours) == theirs[0], repr(text)


def test_mime_is_split_as_python_splits_it(bench):
    dice = random.Random(2)
    for _ in range(ROUNDS // 2):
        body = "".join(dice.choices(MIME_PIECES, k=dice.randrange(14)))
        text = f"MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n{body}"
        leaves = [part for part in email.message_from_string(text).walk() if part.get_content_maintype() != "multipart"]
        theirs = [(part.get_filename(), hashlib.sha256(part.get_payload(decode=True)).hexdigest()) for part in leaves]
        ours = json.loads(bench.ours("inspect", "--format=json", bench.write("message", text), code=None))["parts"]
        assert [(part["filename"], part["sha256"]) for part in ours] == theirs, repr(text)
