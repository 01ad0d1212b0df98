#!/bin/bash
usermod -aG docker app
