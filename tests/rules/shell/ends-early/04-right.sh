#!/bin/bash
reboot
exit 0
