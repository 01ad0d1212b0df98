#!/bin/sh
cloud-init status --wait
