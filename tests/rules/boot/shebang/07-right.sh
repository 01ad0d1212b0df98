#!/usr/bin/env -S bash -e
date
