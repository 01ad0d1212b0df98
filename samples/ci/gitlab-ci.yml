# Add this to .gitlab-ci.yml. Set the variables USERDATA_URL and USERDATA_COMMIT to those of the userdata repository.
# To fail only on new findings, commit the file of `userdata validate --write-baseline`, and name it in .userdata.yaml.
user-data:
  image: rust:1.95
  # The program is built once for each commit of it.
  cache:
    key: userdata-$USERDATA_COMMIT
    paths: [.userdata-install]
    when: always
  script:
    - test -x .userdata-install/bin/userdata || cargo install --locked --root .userdata-install --git "$USERDATA_URL" --rev "$USERDATA_COMMIT" userdata
    # The first run writes the report for the merge request. The second prints the findings, and decides the job.
    - .userdata-install/bin/userdata validate --format gitlab . >gl-code-quality-report.json || true
    - .userdata-install/bin/userdata validate --strict --color always .
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
