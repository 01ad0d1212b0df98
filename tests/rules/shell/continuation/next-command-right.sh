#!/bin/sh
docker run -d \
  nginx
date
