#!/bin/bash
cat >/opt/a <<'END'
#!/bin/sh
true
END
