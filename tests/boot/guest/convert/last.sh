#!/bin/sh
printf 'last ' >>/var/turns
