#!/bin/sh
cat >pointer.ign <<END
{"ignition": {"version": "3.4.0", "config": {"merge": [{"sorce": "$URL"}]}}}
END
