#!/bin/sh
echo date >/home/ubuntu/run_job.sh
chmod +x /home/ubuntu/start_worker.sh
