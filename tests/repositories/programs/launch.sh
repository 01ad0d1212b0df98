#!/bin/sh
cat >seed <<'END'
#cloud-config
package_update: REFRESH
END
sed -i s/REFRESH/true/ seed
aws ec2 run-instances --user-data file://first-boot
aws ec2 run-instances --user-data file://worker.sh
