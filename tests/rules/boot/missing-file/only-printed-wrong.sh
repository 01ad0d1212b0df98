#!/bin/sh
cd /tmp
curl -fsSL https://example.com/install.sh
sh install.sh
