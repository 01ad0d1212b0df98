#!/bin/sh
printf "second " >>/var/log/order
