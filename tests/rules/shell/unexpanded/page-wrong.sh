#!/bin/sh
echo '<h1>Hello from $(hostname)</h1>' >/var/www/html/index.html
