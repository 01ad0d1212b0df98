#!/bin/sh -e -x
date
