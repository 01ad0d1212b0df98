#!/bin/sh
echo 'PermitRootLogin no' >>/etc/ssh/ssh_config
