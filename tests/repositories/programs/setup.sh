for disk in /dev/sd?; do
  echo "$disk"
fi
