#!/bin/sh
set -eu

for attempt in 1 2 3; do
  curl --silent --insecure --max-time 5 --output /dev/null https://localhost/ && exit 0
  sleep "$attempt"
done
systemctl restart proxy.service
