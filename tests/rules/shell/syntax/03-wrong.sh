#!/bin/bash
date
(
