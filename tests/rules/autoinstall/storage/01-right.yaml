#cloud-config
autoinstall:
  version: 1
  storage:
    config:
    - {type: disk, id: d}
    - {type: partition, id: a, device: d, size: 9G}
    - {type: partition, id: b, device: d, size: 1G}
