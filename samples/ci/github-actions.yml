# Save as .github/workflows/user-data.yml, and set the variable USERDATA_REPOSITORY to this tool's git URL.
name: user-data
on: [push, pull_request]
permissions:
  contents: read
jobs:
  validate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --git "$USERDATA_REPOSITORY" userdata
        env:
          USERDATA_REPOSITORY: ${{ vars.USERDATA_REPOSITORY }}
      # Findings appear on the lines of the pull request.
      - run: userdata validate --strict --format github .
