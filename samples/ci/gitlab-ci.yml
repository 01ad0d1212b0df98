# Add to .gitlab-ci.yml, and set the variable USERDATA_REPOSITORY to this tool's git URL.
user-data:
  image: rust:1.95
  script:
    - cargo install --locked --git "$USERDATA_REPOSITORY" userdata
    - userdata validate --strict --color always .
