#!/usr/bin/env python3
"""Build what a release ships for this machine: an archive, a wheel, on Linux a .deb, and their checksums.

Needs Rust, Python 3.11 and maturin, and on Linux dpkg-deb.
"""

from __future__ import annotations

import argparse
import gzip
import hashlib
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
DEBIAN_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
DEBIAN_COMPLETIONS = {
    "userdata.bash": "bash-completion/completions/userdata",
    "_userdata": "zsh/vendor-completions/_userdata",
    "userdata.fish": "fish/vendor_completions.d/userdata.fish",
}
# Every file has this date, so that equal programs give equal packages. Zip knows none before 1980.
TIMESTAMP = 946_684_800


@dataclass(frozen=True)
class File:
    content: bytes
    mode: int = 0o644


# By their paths inside a package.
Files = dict[str, File]


def output(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def build_wheel(target: str, folder: Path) -> Path:
    """This is the only compilation. The other packages take the program out of the wheel."""
    cargo_home = os.environ.get("CARGO_HOME", Path.home() / ".cargo")
    compiler_flags = [f"--remap-path-prefix={cargo_home}=cargo"]
    if "darwin" not in target:
        compiler_flags.append("-Ctarget-feature=+crt-static")
    command = ["maturin", "build", "--release", f"--target={target}", f"--out={folder}"]
    if "linux" in target:
        command.append("--compatibility=manylinux_2_17")
    settings = {"CARGO_ENCODED_RUSTFLAGS": "\x1f".join(compiler_flags), "SOURCE_DATE_EPOCH": str(TIMESTAMP)}
    subprocess.run(command, cwd=ROOT, env=os.environ | settings, check=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def program_in(wheel: Path) -> tuple[str, File]:
    with zipfile.ZipFile(wheel) as archive:
        (path,) = (name for name in archive.namelist() if ".data/scripts/" in name)
        return path.rpartition("/")[2], File(archive.read(path), 0o755)


def licences(target: str) -> File:
    """Ours, and then those of the crates that are compiled in, which ask to be passed on."""
    tree = output("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", f"--target={target}")
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}"))
    sections = [(ROOT / "LICENSE").read_bytes()]
    for crate in metadata["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in used:
            sections.append(f"==== {crate['name']} {crate['version']}: {crate['license']}\n".encode())
            folder = Path(crate["manifest_path"]).parent
            texts = [*folder.iterdir(), *folder.glob("LICENSES/*")]
            sections += [path.read_bytes() for path in sorted(texts) if is_licence(path)]
    return File(b"\n".join(sections))


def is_licence(path: Path) -> bool:
    is_named_so = path.name.upper().startswith(("LICENSE", "COPYING", "NOTICE")) or path.parent.name == "LICENSES"
    return is_named_so and path.is_file()


def from_checkout(pattern: str) -> Files:
    return {path.relative_to(ROOT).as_posix(): File(path.read_bytes()) for path in sorted(ROOT.glob(pattern))}


def lay_out(files: Files, folder: Path) -> None:
    for name, file in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content)
        path.chmod(file.mode)
    for path in [folder, *folder.rglob("*")]:
        if path.is_dir():
            path.chmod(0o755)
        os.utime(path, (TIMESTAMP, TIMESTAMP))


def owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = "root"
    return entry


def build_archive(target: str, files: Files, folder: Path) -> Path:
    name = f"userdata-{PACKAGE['version']}-{target}"
    lay_out(files, folder / name)
    if "windows" in target:
        return Path(shutil.make_archive(str(folder / name), "zip", folder, name))
    path = folder / f"{name}.tar.gz"
    with gzip.GzipFile(path, "wb", mtime=TIMESTAMP) as stream, tarfile.open(fileobj=stream, mode="w") as archive:
        archive.add(folder / name, name, filter=owned_by_root)
    return path


def build_deb(target: str, program: File, licence: File, folder: Path) -> Path:
    files = {"usr/bin/userdata": program, "usr/share/doc/userdata/copyright": licence}
    for name, page in from_checkout("man/*.1").items():
        files[f"usr/share/man/man1/{Path(name).name}.gz"] = File(gzip.compress(page.content, mtime=0))
    for name, place in DEBIAN_COMPLETIONS.items():
        files[f"usr/share/{place}"] = File((ROOT / "completions" / name).read_bytes())
    architecture = DEBIAN_ARCHITECTURES[target.partition("-")[0]]
    control = {
        "Package": "userdata",
        "Version": PACKAGE["version"],
        "Architecture": architecture,
        "Maintainer": "The userdata authors",
        "Installed-Size": sum(len(file.content) for file in files.values()) // 1024 + 1,
        "Section": "admin",
        "Priority": "optional",
        "Description": PACKAGE["description"],
    }
    files["DEBIAN/control"] = File("".join(f"{field}: {value}\n" for field, value in control.items()).encode())
    lay_out(files, folder / "deb")
    path = folder / f"userdata_{PACKAGE['version']}_{architecture}.deb"
    command = ["dpkg-deb", "--root-owner-group", "-Zxz", "--build", str(folder / "deb"), str(path)]
    subprocess.run(command, env=os.environ | {"SOURCE_DATE_EPOCH": str(TIMESTAMP)}, check=True)
    return path


def checksums(packages: list[Path]) -> bytes:
    return "".join(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in packages).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "target/packages", help="default: target/packages")
    out: Path = parser.parse_args().out
    target = output("rustc", "--print=host-tuple").strip()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        wheel = build_wheel(target, folder)
        name, program = program_in(wheel)
        licence = licences(target)
        files = {name: program, "LICENSE": licence}
        for pattern in ("README.md", "docs/*.md", "man/*.1", "completions/*"):
            files |= from_checkout(pattern)
        packages = [wheel, build_archive(target, files, folder)]
        if "linux" in target:
            packages.append(build_deb(target, program, licence, folder))
        out.mkdir(parents=True, exist_ok=True)
        for package in packages:
            print(shutil.copy(package, out))
        (out / "SHA256SUMS").write_bytes(checksums(packages))


if __name__ == "__main__":
    main()
