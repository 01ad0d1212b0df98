package main

const broken = "#cloud-config\nruncmd: [\n"
