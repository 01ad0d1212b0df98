#!/bin/bash
reboot
touch /a
