#!/bin/bash
host=a; cat >/a <<END
$host
END
