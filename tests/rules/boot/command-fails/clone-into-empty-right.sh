#!/bin/sh
mkdir -p /opt/app
git clone https://example.com/app.git /opt/app
