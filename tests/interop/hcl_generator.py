"""Seeded HCL: nested expressions over all that we evaluate, and types with values that mostly fit them."""

import json
import re

# Terraform knows these and we do not, as with the attributes of a resource.
OPAQUE = {
    "string": ['yamldecode("a")', 'title("")', 'title("7")'],
    "number": ["abs(-2)", "max(0, 0)"],
    "bool": ["alltrue([])", "anytrue([])"],
    "list": ['setunion(["b"], ["a"])', 'reverse(["x", 1])', "chunklist([], 1)", 'formatlist("%s", [1])'],
    "map": ['zipmap(["a"], ["x"])', 'yamldecode("{a: 1, b: true}")'],
}

STRINGS = r"""
    "" "a" "b" "a,b" "10" "9" "007" "1.50" "1e3" "true" "1" "0" "Web-1" "\u0020x\u0020" "a\nb\n" "a\r\n" "straße"
    "\u00a0x\u2003" "e\u0301" "\u0301" "é" "ΟΔΟΣ" "İǅᾳ" "\U0001F1E9\U0001F1EA" "\U0001F469\u200d\U0001F4BB" "<&>"
    "\"q\\" "\u0008\u0007\u0085" "/" "/a" "YQ==" "%s" "$${x}"
"""
NUMBERS = "0 1 2 3 1 2 7 10 -1 -4 2.0 2.50 0.1 0.2 0.25 1.10 1e3 1e-7 007 1234567 18446744073709551616"
LEAVES = {
    "string": STRINGS.split(),
    "number": NUMBERS.split(),
    "bool": ["true", "false"],
    "list": ["[]", '["b", "a", "b"]', "[10, 9, 1]", '[22, "80-90"]', '["a"]', "[true, false]", '["10", "9"]'],
    "map": ["{}", "{a = 1}", '{b = "x", a = 2}', '{a = "1", c = null}', "{a = [1], b = []}", "{1 = true}"],
}

# `<kind>` is an expression of that kind, and `<any>` one of any.
FORMS = {
    "string": """
        "x${<string>}${<number>}" ; "${<bool>}-" ; "%{ if <bool> }y %{~ else ~} n%{ endif }"
        "%{ for k, v in <list> }${k}=${jsonencode(v)},%{ endfor }" ; "%{ for k, v in <map> }${k}${v}%{ endfor }"
        upper(<string>) ; lower(<string>) ; trimspace(<string>) ; chomp(<string>) ; tostring(<any>)
        trimprefix(<string>, <string>) ; trimsuffix(<string>, <string>) ; replace(<string>, <string>, <string>)
        indent(<index>, <string>) ; join(<string>, <list>) ; join("-", <list>, <list>)
        format("%s:%d%%", <string>, <number>) ; format("%v", <any>) ; format("%d", <string>) ; format(<string>, <any>)
        jsonencode(<any>) ; yamlencode(<any>) ; base64encode(<string>) ; base64decode(base64encode(<string>))
        base64decode(<string>) ; templatestring(local.template, {x = <any>}) ; templatefile("template", {x = <any>})
    """,
    "number": """
        <number> + <number> ; <number> - <number> ; (<number>) * (<number>) ; (<number>) / (<number>)
        (<number>) % (<number>) ; -(<number>) ; <number> + <number> * <number> ; length(<string>) ; length(<list>)
        length(<map>) ; tonumber(<string>) ; tonumber(<number>) ; length(<list>) / length(<string>)
    """,
    "bool": """
        (<any>) == (<any>) ; (<list>) == (<list>) ; (<map>) != (<map>) ; (<string>) != (<string>) ; (<any>) == null
        <number> == <number> ; <number> < <number> ; <number> >= <number> ; <number> > <number> ; <number> <= <number>
        (<bool>) && (<bool>) ; (<bool>) || (<bool>) ; !(<bool>) ; tobool(<string>) ; can(<any>)
        contains(<list>, <any>) ; contains(<list>, <string>) ; startswith(<string>, <string>)
        endswith(<string>, <string>) ; strcontains(<string>, <string>)
    """,
    "list": """
        [<any>, <any>] ; [<string>, <number>] ; [<map>, <map>] ; [<list>, <list>] ; [<any>] ; tolist(<list>)
        toset(<list>) ; toset(<list>) ; concat(<list>, <list>) ; concat(tolist(<list>), tolist(<list>))
        distinct(<list>) ; sort(<list>) ; compact(<list>) ; flatten([<list>, <any>]) ; keys(<map>) ; values(<map>)
        slice(<list>, 0, <index>) ; split(<string>, <string>) ; range(<index>) ; range(<index>, <index>)
        range(<index>, <index>, <number>) ; coalescelist(<list>, <list>) ; concat([<list>, <list>]...)
        [for k, v in <list> : [k, v]] ; [for v in <map> : v if <bool>] ; [for k, v in <list> : k if v != <any>]
        (<any>)[*] ; [<map>, <map>][*].a ; tolist([<map>]).*.a
    """,
    "map": """
        {a = <any>, b = <any>} ; {a = <string>, c = <number>} ; {(<string>) = <any>, a = <list>} ; {a = <map>}
        tomap(<map>) ; merge(<map>, <map>) ; merge(tomap(<map>), tomap(<map>)) ; merge(<list>...) ; merge(<map>, null)
        {for k, v in <list> : k => v} ; {for k, v in <map> : v => k...} ; {for v in <list> : v => <any>}
    """,
}
# `<same>` is of the kind that is asked for.
SELECTIONS = """
    (<bool> ? <same> : <same>) ; (<bool> ? <same> : <any>) ; (<bool> ? <any> : <same>) ; try(<same>, <same>)
    try(<any>, <same>) ; coalesce(<same>, <same>) ; coalesce(null, <same>, <any>) ; lookup(<map>, "a", <same>)
    lookup(tomap(<map>), <string>, <same>) ; lookup({a = <same>}, "a") ; element([<same>, <same>], <number>)
    try(element(<list>, <index>), <same>) ; try((<list>)[<index>], <same>) ; try((<map>).a, <same>)
    {a = <same>, 1 = <any>}[<string>] ; one([<same>]) ; try(one(<list>), <same>) ; "${<same>}"
    jsondecode(jsonencode(<same>)) ; (true ? <same> : {}.absent) ; (false ? "a${[][0]}" : <same>)
    (true ? <same> : [<any>, {}.absent])
"""


def forms(table):
    return [form.strip() for line in table.strip().splitlines() for form in line.split(" ; ")]


def opaque_locals():
    values = [(f"{kind}{place}", value) for kind, all in OPAQUE.items() for place, value in enumerate(all)]
    return "".join(f"  opaque_{name} = {value}\n" for name, value in values)


class Generator:
    def __init__(self, dice, opaque_share=0.0):
        self.dice = dice
        self.opaque_share = opaque_share

    def expression(self, kind="any", depth=3):
        dice = self.dice
        if kind == "index":
            return dice.choice(["0", "1", "1", "2", "3", '"1"', "-1"])
        # Now and then the kind is wrong, so that conversions and errors come about.
        if kind == "any" or dice.random() < 0.04:
            kind = dice.choice(list(LEAVES))
        if depth > 0:
            form = dice.choice(forms(SELECTIONS if dice.random() < 0.3 else FORMS[kind]))
            return self.filled(form.replace("<same>", f"<{kind}>"), depth)
        if dice.random() < self.opaque_share:
            return f"local.opaque_{kind}{dice.randrange(len(OPAQUE[kind]))}"
        return "null" if dice.random() < 0.03 else dice.choice(LEAVES[kind])

    def filled(self, form, depth):
        def inner(match):
            return self.expression(match[1], self.dice.randrange(depth))

        return re.sub(r"<([a-z]+)>", inner, form)

    def declaration(self, depth=3):
        """A type, and a function that gives a value for it as JSON data."""
        dice = self.dice
        kind = dice.choice(
            ["primitive"] if depth == 0 else ["primitive", "list", "set", "map", "tuple"] + ["object"] * 2
        )
        if kind == "primitive":
            name = dice.choice(list(SAMPLES))
            return name, self.mostly(lambda: dice.choice(SAMPLES[name]))
        inner = [self.declaration(dice.randrange(depth)) for _ in range(dice.randrange(1, 4))]
        element, member = inner[0]
        if kind == "map":
            return f"map({element})", self.mostly(
                lambda: {key: member() for key in dice.sample("abc", dice.randrange(4))}
            )
        if kind == "tuple":
            return f"tuple([{', '.join(name for name, _ in inner)}])", self.mostly(
                lambda: [make() for _, make in inner]
            )
        if kind == "object":
            return self.object(dict(zip("abc", inner, strict=False)))
        return f"{kind}({element})", self.mostly(lambda: [member() for _ in range(dice.randrange(4))])

    def object(self, attributes):
        dice = self.dice
        declared = {
            key: dice.choice([name, f"optional({name})", f"optional({name}, {literal(make())})"])
            for key, (name, make) in attributes.items()
        }

        def value():
            present = [key for key in declared if not declared[key].startswith("optional") or dice.random() < 0.5]
            return {key: attributes[key][1]() for key in present} | dice.choice([{}, {}, {"extra": 1}])

        return f"object({{{', '.join(f'{key} = {name}' for key, name in declared.items())}}})", self.mostly(value)

    def mostly(self, fitting):
        return lambda: self.dice.choice([None, None, None, "a", 1, [], {}]) if self.dice.random() < 0.1 else fitting()


SAMPLES = {
    "string": ["b", "a", "10", "9", 443, 2.50, True, "", "e\u0301"],
    "number": [10, 9, "007", "1.50", 0.25, -1, 2.0],
    "bool": [True, False, "true", "false"],
    "any": ["a", 1, 2, True, [1], ["a", 2], {"a": 1}, {"b": "x"}],
}


def literal(value):
    """JSON is HCL too."""
    return json.dumps(value)
