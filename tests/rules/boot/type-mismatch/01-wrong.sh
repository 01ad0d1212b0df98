#!/bin/sh
#cloud-config
runcmd: [a]
