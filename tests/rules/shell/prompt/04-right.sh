#!/bin/bash
read name </etc/hostname
