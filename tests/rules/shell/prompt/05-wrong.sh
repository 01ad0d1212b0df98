#!/bin/bash
docker run -it a
