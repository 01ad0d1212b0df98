#!/bin/sh
mkdir -p /srv/a \\
  /srv/b
