#!/bin/bash
sudo dnf -y update
