#!/bin/bash
sudo -i
touch /a
