#!/bin/bash
cat <<END | sudo tee /etc/systemd/system/a.service
[Service]
ExecStart=$(command -v app)
Usr=a
END
