images:
  - location: guest.img
provision:
  - mode: system
    script: |
      while true; do date
