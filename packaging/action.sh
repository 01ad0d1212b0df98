#!/usr/bin/env bash
# The steps of action.yml. Its inputs arrive in the environment, so that no shell reads them.
set -euo pipefail

source_folder=$(cd "$(dirname "$0")/.." && pwd)
install_folder=$RUNNER_TEMP/userdata

# Names the sources, so that a cached program is used for those only.
print_key() {
  cd "$source_folder"
  local digest
  digest=$(find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
  echo "key=userdata-$RUNNER_OS-${ImageOS:-}-$RUNNER_ARCH-$digest"
}

validate() {
  local program=${INPUT_PROGRAM:-$install_folder/bin/userdata} arguments=() path
  case $INPUT_STRICT in
    true) arguments+=(--strict) ;;
    false) ;;
    *)
      echo "::error::the input 'strict' must be true or false"
      exit 2
      ;;
  esac
  [[ -z $INPUT_IMAGE ]] || arguments+=("--image=$INPUT_IMAGE")
  [[ -z $INPUT_PROVIDER ]] || arguments+=("--provider=$INPUT_PROVIDER")
  [[ -z $INPUT_ALLOW ]] || arguments+=("--allow=${INPUT_ALLOW//[[:space:]]/}")
  [[ -z ${INPUT_BASELINE:-} ]] || arguments+=("--baseline=$INPUT_BASELINE")
  [[ -z ${INPUT_LIMIT:-} ]] || arguments+=("--limit=$INPUT_LIMIT")
  arguments+=(--)
  while IFS= read -r path; do
    [[ -z $path ]] || arguments+=("$path")
  done <<<"${INPUT_PATHS:-.}"

  if [[ -n $INPUT_SARIF_FILE ]]; then
    mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
    : >"$INPUT_SARIF_FILE"
    # The run below reports the same failure, and gives the step its status.
    "$program" validate --format=sarif "${arguments[@]}" >"$INPUT_SARIF_FILE" 2>/dev/null || true
    [[ ! -s $INPUT_SARIF_FILE ]] || echo "has-sarif=true" >>"$GITHUB_OUTPUT"
  fi
  "$program" validate --format=github "${arguments[@]}"
}

case $1 in
  key) print_key >>"$GITHUB_OUTPUT" ;;
  install) cargo install --locked --path "$source_folder" --root "$install_folder" ;;
  validate) validate ;;
  *) exit 2 ;;
esac
