#!/bin/sh
printf "dritté" >>/var/log/order
