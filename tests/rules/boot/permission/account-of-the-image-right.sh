#!/bin/sh
sudo -u app touch /home/app/ready
