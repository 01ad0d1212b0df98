#!/bin/bash
git config --global a b
