#!/bin/sh
cat >/etc/docker/daemon.json <<END
{"debug": true,}
END
