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


def test_each_string_has_the_size_that_terraform_gives_it(bench):
    dice = random.Random(1)
    filler = f'locals {{\n filler = "{"#" * 20000}"\n}}\n'
    texts = [f"<<{dice.choice(['', '-'])}END\n  #!/bin/sh ${{local.filler}}\n  {body(dice)}\nEND\n" for _ in range(200)]
    bench.write("real/filler.tf", filler)
    bench.write("ours/filler.tf", filler)
    outputs = [f'output "o{number:03}" {{\n value = {text}}}\n' for number, text in enumerate(texts)]
    bench.write("real/main.tf", "".join(outputs))
    bench.run("terraform", "-chdir=real", "apply", "-auto-approve")
    real = json.loads(bench.run("terraform", "-chdir=real", "output", "-json").stdout)
    # Over the limit, the finding states the size.
    bench.write("ours/main.tf", "".join(f'resource "aws_instance" "a" {{\n user_data = {text}}}\n' for text in texts))
    found = json.loads(bench.ours("validate", "--format=json", "ours", code=1))["diagnostics"]
    sizes = [each["message"].split()[3] for each in found if each["rule"] == "size/over-limit"]
    assert sizes == [f"{len(real[name]['value']):,}" for name in sorted(real)]
