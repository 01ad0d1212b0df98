#!/bin/sh
done
