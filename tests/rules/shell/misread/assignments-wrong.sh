#!/bin/bash
$PORT=80
NAME= "web"
local SIZE=3
