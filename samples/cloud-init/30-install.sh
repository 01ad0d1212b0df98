#!/bin/sh
# Lays out the folders that releases are deployed into.
set -eu

install -d -o deploy -g deploy /srv/app/releases/initial
echo '<h1>Nothing is deployed yet</h1>' >/srv/app/releases/initial/index.html
ln -sfn releases/initial /srv/app/current
