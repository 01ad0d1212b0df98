#!/bin/bash
usermod -aG docker $USER
