#!/bin/bash
cat >/a <<END
$host
END
