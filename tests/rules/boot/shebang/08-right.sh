#!/usr/bin/perl -w -T
date
