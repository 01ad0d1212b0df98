#cloud-config
# What every machine gets: accounts, time and updates.
timezone: Etc/UTC
package_update: true
packages:
  - chrony
  - unattended-upgrades

users:
  # Without this line the image's own account, and the platform's SSH key, would be lost.
  - default
  - name: deploy
    shell: /bin/bash
    sudo: ALL=(ALL) NOPASSWD:ALL
    ssh_authorized_keys:
      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIEV4YW1wbGVFeGFtcGxlRXhhbXBsZUV4YW1wbGVFeGFt deploy@example.com

write_files:
  # Text outside ASCII arrives intact: `pack` encodes the part so that cloud-init cannot damage it.
  - path: /etc/motd
    content: |
      Zürich · 東京 — managed by cloud-init
  - path: /etc/ssh/sshd_config.d/10-hardening.conf
    permissions: '0600'
    content: |
      PermitRootLogin no
      MaxAuthTries 3
      X11Forwarding no
