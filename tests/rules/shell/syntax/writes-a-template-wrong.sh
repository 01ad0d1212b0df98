#!/bin/bash
cat >/a.tpl <<'END'
{{ with secret "db" }}
{{ end }}
END
if [ -f a ] then
  date
fi
