#!/usr/bin/env python3
"""Times the language server's answer to a change of a 500-line file, and watches its memory. Linux only.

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

CHANGES = 10_000
FILE = "  - path: /etc/app/{0}.conf\n    permissions: '0644'\n    content: |\n      workers = {0}\n"
TEXT = "#cloud-config\nwrite_files:\n" + "".join(map(FILE.format, range(100))) + "runcmd:\n" + "  - echo done\n" * 96


def ask(server: subprocess.Popen[bytes], message: dict[str, object]) -> None:
    assert server.stdin and server.stdout
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()
    length = int(server.stdout.readline().split(b":")[1])
    answer = server.stdout.read(length + 2)
    assert "id" in message or b"schema/unknown-key" in answer, answer


def resident_kb(pid: int) -> str:
    return str(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def main() -> None:
    command = [sys.argv[1], "lsp"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
    ):
        uri = Path(folder, "web.yaml").as_uri()
        ask(server, {"id": 1, "method": "initialize", "params": {"capabilities": {}}})
        opened = {"textDocument": {"uri": uri, "languageId": "yaml", "version": 0, "text": TEXT + "typo: 0\n"}}
        ask(server, {"method": "textDocument/didOpen", "params": opened})
        times = []
        for number in range(1, CHANGES + 1):
            document = {"uri": uri, "version": number}
            change = {"textDocument": document, "contentChanges": [{"text": f"{TEXT}typo: {number}\n"}]}
            start = time.perf_counter()
            ask(server, {"method": "textDocument/didChange", "params": change})
            times.append((time.perf_counter() - start) * 1000)
            if number in (100, CHANGES):
                print(f"after {number} changes: {resident_kb(server.pid)} kB")
        print(f"median {statistics.median(times):.1f} ms, 99th percentile {sorted(times)[CHANGES * 99 // 100]:.1f} ms")


if __name__ == "__main__":
    main()
