#!/usr/bin/env python3
"""Time the language server from a change to its findings, and watch its memory. Linux only.

Usage: bench/editor.py USERDATA
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILE = "  - path: /etc/app/{0}.conf\n    permissions: '0644'\n    content: |\n      workers = {0}\n"
CONFIG = "#cloud-config\nwrite_files:\n" + "".join(map(FILE.format, range(100))) + "runcmd:\n" + "  - echo done\n" * 96
MODULE_FILES = 300
TERRAFORM = """\
variable "size_NUMBER" {
  description = "The instance type of service NUMBER."
  type        = string
  default     = "t3.small"
}

locals {
  name_NUMBER = "service-NUMBER"
  tags_NUMBER = merge(local.common_tags, { Name = local.name_NUMBER })
}

resource "aws_security_group" "service_NUMBER" {
  name = local.name_NUMBER
  tags = local.tags_NUMBER

  ingress {
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/16"]
  }
}

resource "aws_instance" "service_NUMBER" {
  ami                    = "ami-0123456789abcdef0"
  instance_type          = var.size_NUMBER
  vpc_security_group_ids = [aws_security_group.service_NUMBER.id]
  tags                   = local.tags_NUMBER
  user_data              = templatefile("${path.module}/boot.yaml.tftpl", { name = local.name_NUMBER })
}
"""
TEMPLATE = "#cloud-config\nhostname: ${name}\npackages: [nginx]\nruncmd:\n  - systemctl enable --now nginx\nTYPO: 1\n"
HEREDOC = """
resource "aws_instance" "edited" {
  user_data = <<-EOT
    #cloud-config
    hostname: ${local.name_7}
    TYPO: 1
  EOT
}
"""


def ask(server: subprocess.Popen[bytes], message: dict[str, object]) -> None:
    assert server.stdin and server.stdout
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()
    length = int(server.stdout.readline().split(b":")[1])
    answer = server.stdout.read(length + 2)
    assert "id" in message or b"schema/unknown-key" in answer, answer


def resident_mb(pid: int) -> int:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024


def edit(job: str, path: Path, text: str, changes: int) -> None:
    """Each change gives the word TYPO in `text` another spelling."""
    path.write_text(text)
    uri, times, memory = path.as_uri(), [], []
    with subprocess.Popen([sys.argv[1], "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        ask(server, {"id": 1, "method": "initialize", "params": {"capabilities": {}}})
        opened = {"textDocument": {"uri": uri, "languageId": "", "version": 0, "text": text}}
        ask(server, {"method": "textDocument/didOpen", "params": opened})
        for number in range(1, changes + 1):
            changed = [{"text": text.replace("TYPO", f"typo_{number}")}]
            change = {"textDocument": {"uri": uri, "version": number}, "contentChanges": changed}
            start = time.perf_counter()
            ask(server, {"method": "textDocument/didChange", "params": change})
            times.append((time.perf_counter() - start) * 1000)
            if number in (changes // 10, changes):
                memory.append(resident_mb(server.pid))
    slow = sorted(times)[changes * 99 // 100]
    print(f"| {job} | {changes:,} | {statistics.median(times):.1f} | {slow:.1f} | {memory[0]}, {memory[1]} |")


def main(folder: Path) -> None:
    print("| Edited | Changes | Median, ms | 99th percentile, ms | MB after a tenth, and at the end |")
    print("|---|--:|--:|--:|--:|")
    edit("A cloud-config of 500 lines", folder / "web.yaml", CONFIG + "TYPO: 1\n", 10_000)
    module = folder / "module"
    module.mkdir()
    (module / "common.tf").write_text('locals {\n  common_tags = { Team = "web" }\n}\n')
    for number in range(MODULE_FILES):
        (module / f"service-{number}.tf").write_text(TERRAFORM.replace("NUMBER", str(number)))
    edit("A template that 300 Terraform files use", module / "boot.yaml.tftpl", TEMPLATE, 200)
    edit("One of those files", module / "service-0.tf", TERRAFORM.replace("NUMBER", "0") + HEREDOC, 200)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
