#!/bin/bash
set -e -o pipefail
yes | a || true
