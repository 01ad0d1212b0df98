#!/bin/sh
sleep 2
printf 'every ' >>/var/turns
