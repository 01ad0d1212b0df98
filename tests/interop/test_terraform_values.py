"""Each value is the one that `terraform console` gives, or is not known. Where Terraform fails, it is not known.

`SEED` in the environment tries other expressions, and `pytest -s` prints the figures.
"""

import base64
import json
import os
import random
import re
import subprocess
import sys
import unicodedata

from conftest import USERDATA
from hcl_generator import Generator, literal, opaque_locals

SEED = int(os.environ.get("SEED", "1"))
FAILS = "fails"
HEADER = "#!/bin/sh\n#"
TEMPLATE = "<${x}>"
LOCALS = f'locals {{\n  template = "<$${{x}}>"\n{opaque_locals()}}}\n'


def console(bench, folder, expressions, *flags):
    """The JSON of each, or `FAILS`."""
    items = "".join(f'    try(jsonencode({text}), "{FAILS}"),\n' for text in expressions)
    bench.write(f"{folder}/all.tf", f"locals {{\n  all = [\n{items}  ]\n}}\n")
    command = ["terraform", f"-chdir={folder}", "console", "-no-color", *flags]
    query = b"base64encode(jsonencode(local.all))"
    done = subprocess.run(command, cwd=bench.folder, input=query, capture_output=True)
    assert done.returncode == 0 and not done.stderr, done.stderr.decode()
    return json.loads(base64.b64decode(json.loads(done.stdout.splitlines()[-1])))


def instance(bench, folder, text):
    return bench.write(f"{folder}/main.tf", f'resource "aws_instance" "a" {{\n  user_data = "{text}"\n}}\n')


def ours(bench, folder, expression, *flags):
    """Its JSON, or `None` if it is not known."""
    if flags:
        return spelt_in_findings(bench, folder, expression, flags)
    main = instance(bench, folder, f"#!/bin/sh\\n#${{jsonencode({expression})}}")
    done = bench.run(USERDATA, "unpack", main, code=None)
    assert done.returncode in (0, 1), (expression, done.stderr)
    # A condition that is not decided gives a payload for each arm, and so no one value.
    if done.returncode == 1 or bench.run(USERDATA, "inspect", main, "--select=2", code=None).returncode == 0:
        return None
    return done.stdout.decode().removeprefix(HEADER)


def spelt_in_findings(bench, folder, expression, flags):
    """`unpack` takes no `--var`, so `validate` is given an unknown key for each digit of the value's base64."""
    digits = f'split("", base64encode(jsonencode({expression})))'
    keys = f"%{{ for place, digit in {digits} }}digit${{place}}_${{digit}}_: 1\\n%{{ endfor }}"
    main = instance(bench, folder, f"#cloud-config\\n{keys}")
    report = json.loads(bench.run(USERDATA, "validate", "--format=json", main, *flags, code=None).stdout)
    found = [re.search(r"`digit(\d+)_(.)_`", finding["message"]) for finding in report["diagnostics"]]
    spelt = sorted((int(key[1]), key[2]) for key in found if key)
    return base64.b64decode("".join(digit for _, digit in spelt)).decode() or None


def assert_real_or_unknown(rows, least_known):
    """Each row is a description, Terraform's result and ours."""
    differences = [row for row in rows if row[2] is not None and row[1] != row[2]]
    sound = [row for row in rows if row[1] != FAILS]
    known = sum(real == mine for _, real, mine in sound) / len(sound)
    print(f"\n{len(rows)} cases, {len(sound)} sound, {known:.1%} of those known, {len(differences)} differences")
    differences.sort(key=lambda row: len(row[0]))
    assert not differences, "\n".join(f"{text}\n  real {real}\n  ours {mine}" for text, real, mine in differences[:15])
    assert known >= least_known


def compare(bench, expressions):
    for folder in ["real", "ours"]:
        bench.write(f"{folder}/locals.tf", LOCALS)
        bench.write(f"{folder}/template", TEMPLATE)
    real = console(bench, "real", expressions)
    return [(text, value, ours(bench, "ours", text)) for text, value in zip(expressions, real, strict=True)]


def test_nested_expressions(bench):
    generator = Generator(random.Random(SEED))
    expressions = [generator.expression(depth=1 + number % 4) for number in range(2000)]
    assert_real_or_unknown(compare(bench, expressions), least_known=0.9)


def test_expressions_with_parts_that_only_terraform_knows(bench):
    generator = Generator(random.Random(SEED), opaque_share=0.2)
    candidates = (generator.expression(depth=1 + number % 3) for number in range(2500))
    expressions = [text for text in candidates if "opaque" in text]
    rows = compare(bench, expressions + [f'try({text}, "caught")' for text in expressions])
    # Whether such a part has the wrong type for its place, nobody can tell who does not know it.
    # Inside `try`, that doubt must leave the value unknown.
    assert_real_or_unknown([row for row in rows if row[1] != FAILS], least_known=0.05)


def test_the_case_of_each_letter(bench):
    letters = [chr(code) for code in range(sys.maxunicode) if chr(code).swapcase() != chr(code) or chr(code).istitle()]
    letters = [letter for letter in letters if unicodedata.is_normalized("NFC", letter)]
    rows = [" ".join(letters[start : start + 50]) for start in range(0, len(letters), 50)]
    calls = [f'{name}("{row}")' for name in ["upper", "lower"] for row in rows]
    assert_real_or_unknown(compare(bench, calls), least_known=0.9)


def variable(name, kind, *settings):
    lines = "".join(f"  {line}\n" for line in [f"type = {kind}", *settings])
    return f'variable "{name}" {{\n{lines}}}\n'


def refused_defaults(bench, cases):
    """The places of the values that do not fit their types. Each variable takes four lines."""
    blocks = [variable(f"v{place}", kind, f"default = {literal(value)}") for place, (kind, value) in enumerate(cases)]
    bench.write("fit/main.tf", "".join(blocks))
    report = json.loads(bench.run("terraform", "-chdir=fit", "validate", "-json", code=None).stdout)
    return {(found["range"]["start"]["line"] - 1) // 4 for found in report["diagnostics"]}


def refused_twice_over(bench, cases, refused):
    """A run converts a default a second time, and a few that `validate` takes fail then."""
    for place, (kind, value) in enumerate(cases):
        if place not in refused:
            bench.write(f"again/v{place}.tf", variable(f"v{place}", kind, f"default = {literal(value)}"))
    done = bench.run("terraform", "-chdir=again", "plan", "-no-color", code=None)
    return {int(place) for place in re.findall(r"on v(\d+)\.tf", done.stderr.decode())}


def channel(name, kind, value, number):
    """The files and flags that give a variable its value in one of seven ways, and the expression that reads it."""
    plain, text = variable(name, kind), literal(value)
    call = f'module "{name}" {{\n  source = "./{name}"\n  x = {text}\n}}\n'
    output = 'output "x" {\n  value = var.x\n}\n'
    fallback = ["nullable = false", f"default = {text}"] if value is not None else []
    ways = [
        {f"{name}.tf": variable(name, kind, f"default = {text}")},
        {f"{name}.tf.json": json.dumps({"variable": {name: {"type": kind, "default": value}}})},
        {f"{name}.tf": plain, f"{name}.auto.tfvars": f"{name} = {text}\n"},
        {f"{name}.tf": plain, f"{name}.auto.tfvars.json": json.dumps({name: value})},
        {f"{name}.tf": call, f"{name}/main.tf": variable("x", kind) + output},
        {
            f"{name}.tf": call.replace(f"x = {text}", "x = null"),
            f"{name}/main.tf": variable("x", kind, *fallback) + output,
        },
    ]
    way = number % (len(ways) + 1)
    if way == len(ways) and kind not in ("string", "number", "bool"):
        return {f"{name}.tf": plain}, [f"--var={name}={text}"], f"var.{name}"
    files = ways[way % len(ways)]
    return files, [], f"module.{name}.x" if len(files) == 2 and way > 3 else f"var.{name}"


def test_declared_types(bench):
    generator = Generator(random.Random(SEED))
    cases = [(kind, make()) for kind, make in (generator.declaration() for _ in range(700))]
    refused = refused_defaults(bench, cases)
    only_as_default = refused_twice_over(bench, cases, refused)
    rows, asked, all_flags = [], [], []
    for place, (kind, value) in enumerate(cases):
        files, flags, reference = channel(f"v{place}", kind, value, 0 if place in only_as_default else place)
        for name, text in files.items():
            bench.write(f"ours/{place}/{name}", text)
        described = f"{kind} <- {literal(value)} through {list(files) + flags}"
        mine = ours(bench, f"ours/{place}", reference, *flags)
        if place in refused or place in only_as_default:
            rows.append((described, FAILS, mine))
            continue
        for name, text in files.items():
            bench.write(f"real/{name}", text)
        all_flags += flags
        # The keys tell a set from a list.
        keys = f"try([for key, _ in {reference} : key], 0)"
        asked += [(described, reference, mine), (described, keys, ours(bench, f"ours/{place}", keys, *flags))]
    bench.run("terraform", "-chdir=real", "get")
    real = console(bench, "real", [text for _, text, _ in asked], *all_flags)
    rows += [(f"{text}: {case}", value, mine) for (case, text, mine), value in zip(asked, real, strict=True)]
    # An empty default is not known, since it waits for a caller.
    assert_real_or_unknown(rows, least_known=0.75)


def test_overrides_of_a_variable(bench):
    """An override may give another type, another default, or both."""
    families = [
        (["any", "string", "number"], ["443", '"007"', "true"]),
        (["any", "list(string)", "set(string)", "list(number)"], ['["b", 1, "b"]', "[10, 9]"]),
        (["any", "map(string)", "object({a = number})", 'object({a = optional(string, "x")})'], ["{a = 1}", "{c = 1}"]),
    ]
    dice = random.Random(SEED)
    rows = []
    for number in range(200):
        types, values = dice.choice(families)
        change = dice.sample([f"type = {dice.choice(types)}", f"default = {dice.choice(values)}"], dice.choice([1, 2]))
        files = {
            "a.tf": variable("v", dice.choice(types), f"default = {dice.choice(values)}"),
            "a_override.tf": 'variable "v" {\n' + "\n".join(change) + "\n}\n",
            "terraform.tfvars": dice.choice(["", f"v = {dice.choice(values)}"]),
        }
        for name, text in files.items():
            bench.write(f"{number}/{name}", text)
        command = ["terraform", f"-chdir={number}", "console"]
        done = subprocess.run(command, cwd=bench.folder, input=b"jsonencode(var.v)", capture_output=True)
        real = FAILS if done.stderr else json.loads(done.stdout)
        rows.append((str(files), real, ours(bench, number, "var.v")))
    assert_real_or_unknown(rows, least_known=0.6)
