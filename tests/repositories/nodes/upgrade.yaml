apiVersion: v1
kind: Secret
stringData:
  upgrade.sh: |
    #!/bin/sh
    apt-get upgrade
