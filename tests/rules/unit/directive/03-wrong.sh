#!/bin/bash
cat <<END | sudo tee /etc/systemd/system/a.service
[Service]
ExecStart=$1
Usr=a
END
