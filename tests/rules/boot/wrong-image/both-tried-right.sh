#!/bin/sh
apt-get update
apt-get install -y jq
yum install -y jq
