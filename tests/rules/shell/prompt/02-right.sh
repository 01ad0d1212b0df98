#!/bin/bash
yes | apt-get install a
