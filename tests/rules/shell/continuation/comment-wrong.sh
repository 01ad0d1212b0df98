#!/bin/sh
docker run -d \
  # The public port.
  -p 80:80 nginx
