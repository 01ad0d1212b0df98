#!/bin/bash
docker compose up
touch /a
