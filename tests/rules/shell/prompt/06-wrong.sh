#!/bin/bash
yum install a
