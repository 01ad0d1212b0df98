#!/bin/bash
docker compose up -d
touch /a
