#!/bin/sh
cd /tmp
wget https://example.com/agent.tar.gz
tar -xzf agent.tar.gz
sh install.sh
