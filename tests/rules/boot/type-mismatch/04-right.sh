#!/bin/sh
cat <<END
#cloud-config
runcmd: [a]
END
