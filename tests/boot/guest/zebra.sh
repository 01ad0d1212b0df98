#!/bin/sh
printf "first " >>/var/log/order
