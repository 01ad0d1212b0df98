#!/bin/sh
set -eu
path=__PATH__
label=__LABEL__
say() { echo "instance-storage: $*"; }
need() { command -v "$1" >/dev/null || { say "$1 is missing"; exit 1; }; }
probe() { blkid -p -o value -s "$1" "$2" || true; }
if mountpoint -q "$path"; then exit 0; fi
udevadm settle || true
ours='' held='' count=0
set --
for sys in /sys/block/*; do
  disk=/dev/${sys##*/}
  [ -b "$disk" ] || continue
  # shellcheck disable=SC2194
  case __SUBJECT__ in __PATTERN__) ;; *) continue ;; esac
  found=$(probe LABEL "$disk")
  holder=$(ls "$sys/holders")
  if grep -q "^$disk " /proc/mounts /proc/swaps; then
    say "$disk is in use; left alone"
  elif [ "${found#*:}" = "$label" ]; then
    ours=$disk held=${holder:-$held} count=$((count + 1))
    members="${members-} $disk"
  elif marks=$(wipefs -n "$disk") && [ -z "$marks$holder" ]; then
    set -- "$@" "$disk"
  else
    say "$disk holds other data; left alone"
  fi
done
[ $(($# + count)) -lt 2 ] || need mdadm
[ $# = 0 ] || need mkfs.__FORMAT__
target=$ours
if [ -n "$ours" ] && [ "$(probe TYPE "$ours")" = linux_raid_member ]; then
  target=/dev/$held
  if [ -z "$held" ] || [ "$(cat "/sys/block/$held/size")" = 0 ]; then
    wanted=$(mdadm --examine --export "$ours" | sed -n 's/^MD_DEVICES=//p')
    # shellcheck disable=SC2086
    if [ $# -gt 0 ] && [ "$count" -lt "$wanted" ]; then
      say "the array lost a disk; making a new one"
      # Wiped before it is released, or udev claims it again.
      wipefs -afq $members
      udevadm settle || true
      [ -z "$held" ] || mdadm --stop "$target"
      target=''
      set -- "$@" $members
    else
      [ -z "$held" ] || mdadm --stop "$target"
      target=/dev/md/$label
      mdadm --assemble "$target" $members
    fi
  fi
fi
if [ -z "$target" ]; then
  case $# in
  0) say "no local disks found"; exit 0 ;;
  1) target=$1 ;;
  *)
    target=/dev/md/$label
    mdadm --create "$target" --run --homehost=any --name="$label" --level=0 --raid-devices=$# "$@"
    ;;
  esac
fi
udevadm settle || true
marks=$(wipefs -n "$target")
[ -n "$marks" ] || mkfs -t __FORMAT____MKFS__ -L "$label" "$target"
mkdir -p "$path"
mount__OPTIONS__ "$target" "$path"
if command -v restorecon >/dev/null; then restorecon "$path" || true; fi
say "$target is mounted at $path"
