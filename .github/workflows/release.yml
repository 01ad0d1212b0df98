# A tag such as v0.2.0 makes a draft release with the packages of every system. A run by hand only builds them.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions: {}

concurrency:
  group: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    env:
      RUSTUP_TOOLCHAIN: "1.95.0"
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Install the build tools
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          pipx install maturin==1.17.1
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: grep -Fqx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Check that this system packs the promised bytes
        run: cargo test --locked --test cli golden
      - name: Build the packages
        run: python packaging/build.py --out packages
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: ${{ matrix.runner }}
          path: packages
          if-no-files-found: error

  draft:
    name: Draft the release
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write # It makes the release.
    steps:
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          path: built
      - name: Join the checksums, and check them
        run: |
          mkdir packages
          cp built/*/userdata* packages
          cat built/*/SHA256SUMS >packages/SHA256SUMS
          cd packages && sha256sum --check SHA256SUMS
      - name: Upload the packages
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes packages/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
