#!/bin/sh
cat >/opt/write.txt <<'OUTER'
cat >/etc/b.conf <<END
END
OUTER
