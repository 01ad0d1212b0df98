#!/bin/bash # for arrays
date
