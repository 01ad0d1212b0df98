# Save this as .github/workflows/user-data.yml. Replace OWNER and COMMIT with those of the userdata repository.
name: user-data
on: [push, pull_request]
permissions:
  contents: read
jobs:
  validate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: OWNER/userdata@COMMIT
        with:
          strict: true
          # To fail only on new findings, commit the file of `userdata validate --write-baseline` and name it here.
          # baseline: userdata-baseline.json
