# Add to .pre-commit-config.yaml, with this tool's git URL and a release.
repos:
  - repo: https://example.com/userdata.git
    rev: v0.1.0
    hooks:
      - id: userdata
        args: [--strict]
