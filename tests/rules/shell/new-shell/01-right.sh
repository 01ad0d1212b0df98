#!/bin/bash
sudo -i date
touch /a
