#!/bin/bash
HOME=/root git config --global a b
