# Each hook takes the whole tree, where other files are skipped; a file that is named must be user-data.
# Every hook passes over the findings of the baseline that .userdata.yaml names.
- id: userdata
  name: validate user-data
  description: Check the repository's user-data. pre-commit builds the program once.
  language: rust
  entry: userdata validate .
  pass_filenames: false
- id: userdata-fix
  name: fix user-data
  description: Apply the safe fixes, and report what is left. pre-commit builds the program once.
  language: rust
  entry: userdata validate --fix .
  pass_filenames: false
- id: userdata-system
  name: validate user-data
  description: Check the repository's user-data with the `userdata` that is on the path.
  language: system
  entry: userdata validate .
  pass_filenames: false
- id: userdata-fix-system
  name: fix user-data
  description: Apply the safe fixes with the `userdata` that is on the path, and report what is left.
  language: system
  entry: userdata validate --fix .
  pass_filenames: false
