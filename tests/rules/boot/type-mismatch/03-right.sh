#!/bin/sh
#cloud-config
date
