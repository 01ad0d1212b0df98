#!/bin/sh
cd /tmp
tar -xf /opt/suite.tar
cp /etc/hosts suite-10.1
cd suite-10.1
