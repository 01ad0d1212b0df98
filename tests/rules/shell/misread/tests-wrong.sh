#!/bin/bash
use_tls=true
if [ "$use_tls"=true ]; then date; fi
if [ false ]; then date; fi
if use_tls; then date; fi
if [ -n "$use_tls"]; then date; fi
if [ -z x$use_tls]; then date; fi
