#!/bin/sh

#cloud-config
# why
packages:
- a
