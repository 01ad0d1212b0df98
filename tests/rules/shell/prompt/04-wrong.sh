#!/bin/bash
read name
