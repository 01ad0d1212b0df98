# Add this to .pre-commit-config.yaml. Replace URL and COMMIT with those of the userdata repository.
repos:
  - repo: URL
    rev: COMMIT
    hooks:
      - id: userdata-fix
        args: [--strict]
