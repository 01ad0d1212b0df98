#!/bin/sh
cd /tmp
wget https://example.com/agent.deb
dpkg -i agent_1.2_all.deb
