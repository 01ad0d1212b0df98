#!/bin/bash -euo pipefail
date
