#!/bin/bash
docker run -d -it a
