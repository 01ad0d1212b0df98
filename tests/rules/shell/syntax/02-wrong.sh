#!/bin/bash
cat >/opt/a <<'END'
#!/bin/sh
if true; then
END
