#!/bin/bash
python3 -m http.server
touch /a
