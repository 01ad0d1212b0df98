name: userdata validate
description: Check the cloud-init and Ignition user-data in a repository, and annotate the lines that would boot wrong.

inputs:
  paths:
    description: The files and folders to check, one on each line.
    default: .
  strict:
    description: Whether warnings fail the job too.
    default: "false"
  image:
    description: The guest's image, such as `ubuntu`.
  provider:
    description: The platform that must be able to deliver each payload, such as `aws`.
  allow:
    description: The rules and groups not to report, with commas between them.
  baseline:
    description: A file from `validate --write-baseline`, whose findings neither show nor fail. The default is the one that `.userdata.yaml` names.
  limit:
    description: A budget of your own for each whole payload, in bytes.
  sarif-file:
    description: Where to write the findings as SARIF too.
  upload-sarif:
    description: Whether to send that file to code scanning. The job needs the permission to write security events.
    default: "false"
  program:
    description: A `userdata` that is already installed. Without it, the action builds its own once and caches it.

runs:
  using: composite
  steps:
    - id: sources
      if: inputs.program == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" key
    - id: cached
      if: inputs.program == ''
      uses: actions/cache/restore@9255dc7a253b0ccc959486e2bca901246202afeb # v5.0.1
      with:
        path: ${{ runner.temp }}/userdata
        key: ${{ steps.sources.outputs.key }}
    - id: built
      if: inputs.program == '' && steps.cached.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" install
    # It is saved now, because a job that fails on findings would save nothing at its end.
    - if: steps.built.outcome == 'success'
      uses: actions/cache/save@9255dc7a253b0ccc959486e2bca901246202afeb # v5.0.1
      with:
        path: ${{ runner.temp }}/userdata
        key: ${{ steps.sources.outputs.key }}
    - id: validate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" validate
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_IMAGE: ${{ inputs.image }}
        INPUT_PROVIDER: ${{ inputs.provider }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_LIMIT: ${{ inputs.limit }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_PROGRAM: ${{ inputs.program }}
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.validate.outputs.has-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@5d4e8d1aca955e8d8589aabd499c5cae939e33c7 # v4.31.9
      with:
        sarif_file: ${{ inputs.sarif-file }}
        category: userdata
