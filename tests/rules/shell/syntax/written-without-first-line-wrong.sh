#!/bin/bash
cat >/usr/local/bin/greet <<'END'
if [ -t 0 ]; then
  echo hello
end
END
