#!/usr/bin/env bash
# Runs in the guest's root while it is built. Replaces apt's sources by a folder of a few packages that are not installed.
set -euo pipefail

apt-get clean
apt-get install -qq --download-only --no-install-recommends jq tree rsync nginx zip bc htop </dev/null
mkdir -p /var/local/debs
cd /var/local/debs
for deb in /var/cache/apt/archives/*.deb; do
  name=$(dpkg-deb --field "$deb" Package).deb
  # Unpacking xz is slow under emulation.
  dpkg-deb --raw-extract "$deb" unpacked
  dpkg-deb -Znone --build unpacked "$name" >/dev/null
  rm -r unpacked "$deb"
  dpkg-deb --field "$name"
  printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$name" "$(stat -c %s "$name")" "$(sha256sum "$name" | cut -c-64)"
done >Packages
printf 'Date: %s\nSHA256:\n %s %s Packages\n' "$(date -Ru -d '1 year ago')" "$(sha256sum Packages | cut -c-64)" \
  "$(stat -c %s Packages)" >Release
echo 'deb [trusted=yes] file:/var/local/debs ./' >/etc/apt/sources.list
rm -f /var/lib/apt/lists/*_*
apt-get update -qq </dev/null
