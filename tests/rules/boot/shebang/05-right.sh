#!/bin/bash -ex  
date
