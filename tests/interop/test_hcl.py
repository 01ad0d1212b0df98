"""Our reading of Terraform's strings against the real one's, over heredocs, escapes, `~`, `if` and `for`."""

import json
import random

LITERALS = ["a", "  ", " b ", "\n", "\n", "\n  ", "\n    c\n", "$${x}", "%%{y}", "$$ ", "\\n", "\n\n"]


def marker(dice, sign, inside):
    return f"{sign}{{{dice.choice(['', '~'])} {inside} {dice.choice(['', '~'])}}}"


def body(dice, depth=0):
    def piece():
        kind = dice.randrange(3 if depth == 2 else 6)
        if kind < 3:
            return dice.choice(LITERALS)
        if kind == 3:
            return marker(dice, "$", '"v"')
        if kind == 4:
            condition = marker(dice, "%", f"if {dice.choice(['true', 'false'])}")
            otherwise = marker(dice, "%", "else") + body(dice, depth + 1)
            return condition + body(dice, depth + 1) + otherwise + marker(dice, "%", "endif")
        return marker(dice, "%", "for n in [1, 2]") + body(dice, depth + 1) + "${n}" + marker(dice, "%", "endfor")

    return "".join(piece() for _ in range(dice.randrange(1, 5)))


def scalar(dice):
    words = [
        "a",
        "word",
        " ",
        "  ",
        "\n",
        "\n\n",
        "\t",
        "<&>",
        '"',
        "\\",
        "é",
        "true",
        "a long run of plain words " * 3,
    ]
    text = "".join(dice.choices(words, k=dice.randrange(6)))
    return dice.choice([text, text, text, 7, True, None])


def structure(dice, depth=0):
    kind = dice.randrange(1 if depth == 3 else 3)
    if kind == 0 and depth > 0:
        return scalar(dice)
    members = [structure(dice, depth + 1) for _ in range(dice.randrange(4))]
    return members if kind == 1 else {dice.choice("abcdef"): member for member in members}


def assert_same_text(bench, expressions):
    outputs = [f'output "o{number:03}" {{\n value = {text}\n}}\n' for number, text in enumerate(expressions)]
    bench.write("real/main.tf", "".join(outputs))
    bench.run("terraform", "-chdir=real", "apply", "-auto-approve")
    real = json.loads(bench.run("terraform", "-chdir=real", "output", "-json").stdout)
    for name, text in zip(sorted(real), expressions, strict=True):
        bench.write("ours/main.tf", f'resource "aws_instance" "a" {{\n user_data = {text}\n}}\n')
        assert bench.ours("unpack", "ours/main.tf", "--select", "1").decode() == real[name]["value"], text


def test_each_heredoc_has_the_text_that_terraform_gives_it(bench):
    dice = random.Random(1)
    assert_same_text(bench, [f"<<{dice.choice(['', '-'])}END\n  #!/bin/sh\n  {body(dice)}\nEND" for _ in range(200)])


def test_yamlencode_and_jsonencode_write_terraforms_bytes(bench):
    dice = random.Random(2)
    calls = [f"{name}({json.dumps(structure(dice))})" for name in ["yamlencode"] * 200 + ["jsonencode"] * 50]
    assert_same_text(bench, [f'"#!/bin/sh\\n${{{call}}}"' for call in calls])


def test_functions_and_operators_give_terraforms_values(bench):
    values = [
        'try({a = 1}.b, "other")',
        'coalesce("", null, "b")',
        'compact(["a", "", "b"])',
        'flatten([["a"], [], ["b", ["c"]]])',
        "{for key, value in {b = 1, a = 2} : value => key if value > 1}",
        '[{a = "x"}, {a = "y"}][*].a',
        'element(["a", "b"], 3)',
        "merge([{a = 1}, null, {b = 2}]...)",
        '[keys({b = 1, a = 2}), values({b = 1, a = 2}), range(1, 3), slice(["a", "b"], 1, 2)]',
        '[toset(["b", "a", "b"]), distinct(["b", "a", "b"]), sort(["b", "a"]), one(["a"])]',
        '[split(",", "a,,b"), trimprefix("ab", "a"), trimsuffix("ab", "b"), length("é")]',
        '[contains(["a"], "a"), startswith("ab", "b"), 1 == "1", -2 + 3, 7 % 4, 2 * 3]',
        '[base64encode("a"), base64decode("YQ=="), jsondecode("[1]"), tonumber("2")]',
    ]
    assert_same_text(bench, [f'"#!/bin/sh\\n${{jsonencode({value})}}"' for value in values])
