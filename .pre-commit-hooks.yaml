- id: userdata
  name: validate user-data
  description: Check the repository's cloud-config, Ignition, Butane and LXD files.
  language: rust
  # The whole tree, where other files are skipped; a file that is named must be user-data.
  entry: userdata validate .
  pass_filenames: false
