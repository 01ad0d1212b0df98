#!/bin/sh
mkdir /opt/app
mkdir /opt/app
date
