#!/bin/bash
sudo dnf update
