# Sourced: finds a CUDA toolkit, whether NVIDIA's installer, conda, pip or Debian laid it out.

# Prints the path of nvcc, or nothing.
find_nvcc() {
  local nvcc
  if [[ -n ${NVCC:-} ]]; then
    nvcc=$(command -v "$NVCC") || die "There is no $NVCC. CUDA_HOME must name the folder that holds bin/nvcc."
  else
    local home=${CUDA_HOME:-${CUDA_PATH:-/usr/local/cuda}}
    local candidates=("$home/bin/nvcc" nvcc)
    [[ -n ${CUDA_HOME:-}${CUDA_PATH:-} ]] || candidates=(nvcc "$home/bin/nvcc")
    nvcc=$(command -v "${candidates[0]}" || command -v "${candidates[1]}") || return 0
  fi
  # nvcc looks for its parts beside the name it was called by, so follow links, except ccache's.
  if [[ $(realpath "$nvcc") == */nvcc ]]; then realpath "$nvcc"; else realpath -s "$nvcc"; fi
}

# Prints the folders that may be the toolkit's top. nvcc may be a wrapper script, so ask it too.
toolkit_tops() {
  "$1" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ TOP=//p' || true
  dirname "$(dirname "$1")"
}

# folder_with PATTERN FOLDER... prints the first folder that holds such a file.
folder_with() {
  local pattern=$1 folder
  for folder in "${@:2}"; do
    if compgen -G "$folder/$pattern" >/dev/null; then
      realpath -s "$folder"
      return
    fi
  done
  return 1
}

# Sets cuda_include and cuda_lib for the given nvcc.
find_runtime() {
  local top includes=() libs=() target="targets/$HOSTTYPE-linux"
  while read -r top; do
    includes+=("$top"/{include,"$target"/include,targets/*/include})
    libs+=("$top"/{lib64,"$target"/lib,targets/*/lib,lib,lib/*-linux-gnu})
  done < <(toolkit_tops "$1")
  cuda_include=$(folder_with cuda_runtime.h "${includes[@]}") &&
    cuda_lib=$(folder_with 'libcudart.so*' "${libs[@]}") ||
    die "$1 has no CUDA runtime (cuda_runtime.h and libcudart.so) beside it." \
      "Install the rest of the toolkit (docs/setup.md), set CUDA_HOME= to another, or use BACKEND=cpu."
}
