#!/bin/bash
newgrp docker
docker ps
