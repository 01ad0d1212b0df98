#!/bin/sh
gcloud compute instances create a --metadata-from-file=ssh-keys=keys.txt,startup-script="./gce-web.sh"
gcloud compute instances create b --metadata-from-file user-data=gce-db.sh --zone
hcloud server create --user-data-from-file=cache.sh
