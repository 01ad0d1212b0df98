"""Serves a few files at http://files.example:8080/, which is the guest's own loopback."""

import gzip
import io
import os
import socketserver
import tarfile
import zipfile
from http.server import BaseHTTPRequestHandler

TOOL = b'#!/bin/sh\necho "tool 1.4.2"\n'
CONFIG = b"listen = 127.0.0.1:9100\nlog_level = info\n"
INSTALLER = b"#!/bin/sh\nmkdir -p /opt/agent\necho 2.1 >/opt/agent/VERSION\n"
TREE = {"bin/tool": (TOOL, 0o755), "etc/tool.conf": (CONFIG, 0o644), "README": (b"A tool.\n", 0o644)}


def archives():
    tarred, zipped = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=tarred, mode="w") as tar, zipfile.ZipFile(zipped, "w") as archive:
        for name, (data, mode) in TREE.items():
            member = tarfile.TarInfo(f"tool-1.4.2/{name}")
            member.size, member.mode = len(data), mode
            tar.addfile(member, io.BytesIO(data))
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100000 | mode) << 16
            archive.writestr(entry, data)
    return {"/tool-1.4.2.tar.gz": gzip.compress(tarred.getvalue(), mtime=0), "/tool.zip": zipped.getvalue()}


FILES = {"/tool": TOOL, "/tool.conf": CONFIG, "/install.sh": INSTALLER, **archives()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path not in FILES:
            self.send_error(403 if self.path.startswith("/private/") else 404)
            return
        self.send_response(200)
        self.send_header("Content-Length", len(FILES[self.path]))
        self.end_headers()
        self.wfile.write(FILES[self.path])

    def log_message(self, *_):
        pass


def serve():
    with open("/etc/hosts", "a") as hosts:
        hosts.write("127.0.0.1 files.example\n")
    with socketserver.TCPServer(("127.0.0.1", 8080), Handler) as server:
        if os.fork() == 0:
            server.serve_forever()
