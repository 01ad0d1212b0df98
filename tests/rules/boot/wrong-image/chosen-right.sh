#!/bin/sh
if command -v apt-get; then apt-get update; else yum makecache; fi
