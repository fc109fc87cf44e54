# Sourced by .ci/run: installs what a fresh machine lacks. Toolkits are kept between runs.

TOOLKITS=${XDG_CACHE_HOME:-$HOME/.cache}/cuda-ladder
CUDA_12=$TOOLKITS/cuda12

install_basics() {
  if hash g++ make git python3 2>/dev/null && python3 -c 'import ensurepip' 2>/dev/null; then return; fi
  apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes g++ make git python3 python3-venv
}

# The machine's own CUDA 13 if it has one, else NVIDIA's wheels.
install_cuda13() {
  if [[ $(BACKEND=cuda QUIET=1 common/make/configure.sh 2>/dev/null) == *CUDA_VERSION=13.* ]]; then return; fi
  python3 -m venv "$TOOLKITS/cuda13" &&
    "$TOOLKITS/cuda13/bin/pip" install --quiet --requirement requirements/cuda13.txt || return
  CUDA_HOME=$(echo "$TOOLKITS"/cuda13/lib/python3*/site-packages/nvidia/cu13)
  export CUDA_HOME
}

# From conda-forge, since the CUDA 12 wheels hold no nvcc.
install_cuda12() {
  local conda
  [[ ! -e $CUDA_12/complete ]] || return 0
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    { echo "CUDA 12 comes from conda-forge: install micromamba, mamba or conda." >&2 && return 1; }
  rm -rf "$CUDA_12"
  "$conda" create --quiet --yes --prefix "$CUDA_12" --override-channels --channel conda-forge \
    cuda-version=12.9 cuda-nvcc cuda-cudart-dev cuda-nvtx-dev cuda-cupti-dev libcublas-dev libcusolver-dev &&
    touch "$CUDA_12/complete"
}
