# Add this to .gitlab-ci.yml. Set the variables USERDATA_URL and USERDATA_COMMIT to those of the userdata repository.
user-data:
  image: rust:1.95
  # The program is built once for each commit of it.
  cache:
    key: userdata-$USERDATA_COMMIT
    paths: [.userdata-install]
    when: always
  script:
    - test -x .userdata-install/bin/userdata || cargo install --locked --root .userdata-install --git "$USERDATA_URL" --rev "$USERDATA_COMMIT" userdata
    - .userdata-install/bin/userdata validate --strict --color always .
