#!/bin/sh
# Runs after 30-install.sh: `pack` keeps scripts in the order given.
set -eu

echo "provisioned $(hostname) at $(date -u +%FT%TZ)" >/var/log/provisioned
