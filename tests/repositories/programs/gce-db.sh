#!/bin/sh
apt-get install postgresql
