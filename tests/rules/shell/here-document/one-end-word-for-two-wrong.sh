#!/bin/sh
cat >/etc/a.conf <<END
a = 1
END\
cat >/etc/b.conf <<END
b = 2
END
