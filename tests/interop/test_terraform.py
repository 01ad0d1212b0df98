"""The real Terraform, offline, with the sample module."""

import base64
import json
import shutil

import pytest
from conftest import SAMPLES, USERDATA


@pytest.fixture
def terraform(bench):
    shutil.copytree(SAMPLES / "terraform/module", bench.folder / "module")

    def run(inputs, *command, more="", code=0):
        module = f'module "ud" {{\nsource = "./module"\nprogram = "{USERDATA}"\nplatform = "aws"\n{inputs}\n}}\n'
        bench.write("main.tf", module + 'output "base64" {\nvalue = module.ud.base64\nsensitive = true\n}\n' + more)
        bench.run("terraform", "init", "-no-color")
        done = bench.run("terraform", *command, "-no-color", code=code)
        return " ".join((done.stdout + done.stderr).decode().split())

    return run


def applied(bench, terraform, inputs):
    terraform(inputs, "apply", "-auto-approve")
    return base64.b64decode(bench.run("terraform", "output", "-raw", "base64").stdout)


def part(content):
    return f'parts = [{{ filename = "app.yaml", content = {json.dumps(content)} }}]'


def test_the_module_applies_and_a_second_plan_is_empty(bench, terraform):
    inputs = f'files = ["{SAMPLES}/cloud-init"]\ngzip = true\n' + part("#cloud-config\nfqdn: é.example.com\n")
    seen = bench.cloud_init(applied(bench, terraform, inputs))
    assert list(seen["scripts"]) == ["z01-30-install.sh", "z02-40-report.sh"]
    assert seen["cloud_config"]["fqdn"] == "é.example.com"
    assert "No changes" in terraform(inputs, "plan", "-detailed-exitcode")


def test_an_ignition_config_comes_out_fitting_aws(bench, terraform):
    payload = applied(bench, terraform, f'files = ["{SAMPLES}/butane"]')
    assert len(payload) <= 16_384 and len(bench.ignition(payload)["storage"]["files"]) > 20


def test_a_typo_and_an_oversized_payload_fail_the_plan(terraform):
    said = terraform(part("#cloud-config\nruncmds: [a]\n"), "plan", code=1)
    assert "app.yaml:2:1: error[schema/unknown-key]: unknown key `runcmds`; did you mean `runcmd`?" in said
    large = 'parts = [{ content = "#!/bin/sh\\n# ${join("", [for n in range(1000) : sha256(n)])}" }]'
    assert "over the aws limit of 16,384 bytes" in terraform(large, "plan", code=1)


def test_a_warning_shows(terraform):
    said = terraform(part("#cloud-config\napt_update: true\n"), "plan")
    assert "Warning: Check block assertion failed" in said and "use `package_update` instead" in said


def test_diff_reads_a_real_plan(bench, terraform):
    # No cloud's provider is at hand offline, so the built-in resource stands in and gets its argument renamed.
    bench.write(
        "node/main.tf", 'variable "value" {}\nresource "terraform_data" "vm" {\ntriggers_replace = var.value\n}\n'
    )
    node = 'module "node" {\nsource = "./node"\nvalue = module.ud.base64\n}\n'
    node += 'resource "terraform_data" "late" {\ntriggers_replace = timestamp()\n}\n'
    terraform("gzip = true\n" + part("#cloud-config\nfqdn: old\n"), "apply", "-auto-approve", more=node)
    terraform("gzip = true\n" + part("#cloud-config\nfqdn: new\n"), "plan", "-out=plan", more=node)
    plan = bench.run("terraform", "show", "-json", "plan").stdout
    assert b"no user-data" in bench.ours("diff", "--plan", bench.write("plan.json", plan))
    bench.write("plan.json", plan.replace(b"triggers_replace", b"user_data"))
    assert b"fqdn" not in bench.ours("diff", "--plan", "plan.json", code=1)
    said = bench.ours("diff", "--plan", "plan.json", "--show-secrets", code=1)
    assert b"module.node.terraform_data.vm user_data: this change replaces the resource" in said
    assert "fqdn: old → new".encode() in said and b"unknown until apply" in said


def test_the_samples_are_formatted(bench):
    bench.run("terraform", "fmt", "-check", "-diff", "-recursive", SAMPLES / "terraform")


def test_the_module_takes_variables_files_and_any_option(bench, terraform):
    bench.write("a.yaml.tftpl", "#cloud-config\npackages: ${jsonencode(names)}\nfqdn: n${port + 1}\n")
    bench.write("app.conf", "port = ${port}\n")
    inputs = (
        'files = ["a.yaml.tftpl"]\nvars = { names = ["a", "b"], port = 80 }\nfile = ["app.conf:/etc/app.conf:0640"]\n'
    )
    payload = applied(bench, terraform, inputs + 'options = { gzip = true, allow = ["secret"] }')
    config = bench.cloud_init(payload)["cloud_config"]
    assert payload.startswith(b"\x1f\x8b") and (config["packages"], config["fqdn"]) == (["a", "b"], "n81")
    assert config["write_files"] == [{"path": "/etc/app.conf", "permissions": "0640", "content": "port = ${port}\n"}]
    payload = applied(bench, terraform, 'file = ["app.conf:/etc/app.conf"]\noptions = { "for" = "ignition" }')
    assert bench.ignition(payload)["storage"]["files"][0]["overwrite"]
    options = 'options = { command = "convert", to = "butane", provider = null }'
    assert applied(bench, terraform, part("#!/bin/sh\nid\n") + "\n" + options).startswith(b"variant: fcos")
