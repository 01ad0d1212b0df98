#!/bin/sh
gcloud compute instances create a --metadata startup-script="#! /bin/bash
date"
