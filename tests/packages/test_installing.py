"""Each way to get the program gives one that checks, and packs the same bytes, outside the checkout."""

import gzip
import os
import shutil
import sys

import pytest
from conftest import PACKAGES, REFERENCE, ROOT, run

PACKS = [
    "web --provider aws",
    "cloud-init --provider aws",
    "cloud-init --gzip --minify --minify-scripts",
    "butane --provider aws",
    "ignition --base64",
]
PAGES = sorted(page.name for page in (ROOT / "man").iterdir())


def assert_works(program, folder):
    samples = shutil.copytree(ROOT / "samples", folder / "samples")
    for arguments in map(str.split, PACKS):
        assert run(program, "pack", *arguments, cwd=samples) == run(REFERENCE, "pack", *arguments, cwd=samples)
    assert b"boot/default-user" in run(program, "validate", "mistakes", cwd=samples, code=1)
    run(program, "validate", "--write-baseline", "baseline.json", "mistakes", cwd=samples)
    report = run(program, "validate", "--strict", "--baseline", "baseline.json", "mistakes", cwd=samples)
    assert b"no new problems" in report


def package(ending):
    (name,) = (name for name in (PACKAGES / "SHA256SUMS").read_text().split() if name.endswith(ending))
    return PACKAGES / name


def test_the_checksums_cover_the_three_packages():
    assert run("sha256sum", "--check", "SHA256SUMS", cwd=PACKAGES).count(b": OK") == 3


def test_the_archive(tmp_path):
    run("tar", "-xf", package(".tar.gz"), "--strip-components=1", cwd=tmp_path)
    assert_works(tmp_path / "userdata", tmp_path)
    assert b"INTERP" not in run("readelf", "--program-headers", tmp_path / "userdata")
    assert sorted(os.listdir(tmp_path / "man")) == PAGES
    assert (tmp_path / "completions/_userdata").read_bytes() == run(tmp_path / "userdata", "completions", "zsh")
    assert "==== zopfli" in (tmp_path / "LICENSE").read_text(errors="replace")


def test_the_deb(tmp_path):
    root = tmp_path / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    # A slim image's own settings leave manual pages out.
    dpkg = ["dpkg", f"--root={root}", f"--log={tmp_path}/log", "--force-not-root", "--force-bad-path"]
    run(*dpkg, "--path-include=*", "--install", package(".deb"))
    assert_works(root / "usr/bin/userdata", tmp_path)
    page = gzip.decompress((root / "usr/share/man/man1/userdata-pack.1.gz").read_bytes())
    assert page == (ROOT / "man/userdata-pack.1").read_bytes()
    assert (root / "usr/share/bash-completion/completions/userdata").is_file()
    run(*dpkg, "--purge", "userdata")
    assert not (root / "usr").exists()


def test_the_wheel(tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "--no-index", package(".whl"))
    assert_works(tmp_path / "venv/bin/userdata", tmp_path)


def test_pipx_from_a_checkout(tmp_path, repository, quick_builds):
    places = {"PIPX_HOME": tmp_path / "pipx", "PIPX_BIN_DIR": tmp_path / "bin", "PIPX_MAN_DIR": tmp_path / "man"}
    run("pipx", "install", ".", cwd=repository, **places, **quick_builds)
    assert_works(tmp_path / "bin/userdata", tmp_path)


def test_cargo_from_a_git_url(tmp_path, repository, quick_builds):
    run("cargo", "install", "--locked", "--root", tmp_path, "--git", repository.as_uri(), cwd=tmp_path, **quick_builds)
    assert_works(tmp_path / "bin/userdata", tmp_path)


@pytest.fixture(scope="module")
def crate(tmp_path_factory, repository):
    folder = tmp_path_factory.mktemp("crate")
    run("cargo", "package", "--locked", "--no-verify", "--target-dir", folder, cwd=repository)
    (folder / "userdata").mkdir()
    run("tar", "-xf", *folder.glob("package/*.crate"), "--strip-components=1", "--touch", cwd=folder / "userdata")
    return folder / "userdata"


def test_cargo_from_the_packaged_crate(tmp_path, crate, quick_builds):
    run("cargo", "install", "--locked", "--root", tmp_path, "--path", crate, cwd=tmp_path, **quick_builds)
    assert_works(tmp_path / "bin/userdata", tmp_path)


def test_a_crate_outside_the_checkout_uses_the_library(tmp_path, crate, quick_builds):
    (tmp_path / "src").mkdir()
    shutil.copy(ROOT / "examples/embed.rs", tmp_path / "src/main.rs")
    shutil.copy(crate / "Cargo.lock", tmp_path)
    (tmp_path / "Cargo.toml").write_text(
        '[package]\nname = "embed"\nedition = "2024"\n\n'
        f'[dependencies]\nuserdata = {{ path = "{crate}", default-features = false }}\n'
    )
    fragments = sorted((ROOT / "samples/cloud-init").iterdir())
    packed = run("cargo", "run", "-q", "--release", "--", *fragments, cwd=tmp_path, **quick_builds)
    assert packed == run(REFERENCE, "pack", "--provider=aws", *fragments)
    assert b"clap" not in run("cargo", "tree", cwd=tmp_path)
