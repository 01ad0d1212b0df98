#!/bin/bash
yum install a # userdata: allow shell/prompt
