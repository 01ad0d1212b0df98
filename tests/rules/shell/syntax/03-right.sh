#!/bin/bash
exit
(
