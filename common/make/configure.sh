#!/usr/bin/env bash
# Checks make's variables, which arrive in the environment, and looks at the machine. Prints the settings for
# program.mk as NAME=value words. With QUIET=1 it does not announce its choices.
set -euo pipefail
here=$(dirname "$0")
source "$here/messages.sh"
source "$here/toolkit.sh"
source "$here/architecture.sh"

announce() { [[ ${QUIET:-} == 1 ]] || say "$@"; }

precision=${PRECISION:-float}
backend=${BACKEND:-}
[[ $precision =~ ^(float|double)$ ]] || die "PRECISION=$precision is neither float nor double."
[[ $backend =~ ^(cuda|cpu|)$ ]] || die "BACKEND=$backend is neither cuda nor cpu."
if [[ ${SANITIZE:-} == 1 ]]; then
  [[ $backend != cuda ]] || die "SANITIZE=1 is for the CPU emulator. On a GPU, use: make sanitize"
  backend=cpu
fi

compiler=${CCBIN:-${CXX:-g++}}
compiler_version=$($compiler -dumpversion 2>/dev/null) ||
  die "The C++ compiler '$compiler' does not run. Install g++, or name another with CCBIN=."
echo "PRECISION=$precision COMPILER_VERSION=$compiler_version"
echo "OPENMP=$($compiler -fopenmp -E -x c++ - <<<'#include <omp.h>' &>/dev/null && echo -fopenmp)"

nvcc=
[[ $backend == cpu ]] || nvcc=$(find_nvcc)
if [[ -z $nvcc ]]; then
  [[ $backend != cuda ]] ||
    die "BACKEND=cuda needs nvcc, which is not on PATH or in CUDA_HOME. docs/setup.md says how to get it."
  announce "Building for the CPU emulator$([[ -n $backend ]] || echo ', as no nvcc was found')."
  echo BACKEND=cpu SM=0
  exit
fi

[[ $nvcc != *[[:space:]]* ]] || die "make cannot use a toolkit with a space in its path: $nvcc"
version=$("$nvcc" --version | sed -nE 's/.*, V([0-9.]+).*/\1/p') && [[ -n $version ]] ||
  die "$nvcc does not tell its version. Set CUDA_HOME= to a working toolkit, or use BACKEND=cpu."
toolkit="CUDA $version"
((${version%%.*} >= 12)) || die "$nvcc is $toolkit. The course $GET_CUDA_12" "BACKEND=cpu needs no toolkit."
find_runtime "$nvcc"

mapfile -t accepted < <("$nvcc" --list-gpu-code | sed -nE 's/^sm_([0-9]+)$/\1/p' | sort -nu)
warning=
case ${ARCH:-} in
  '' | native | x86_64 | amd64 | aarch64 | arm64) choose_architecture ;; # some sites export the CPU's as ARCH
  *) take_given_architecture "$ARCH" ;;
esac
[[ -z $warning ]] || say "$warning"
announce "Building with $toolkit for sm_$arch ($arch_reason)."
echo "BACKEND=cuda SM=$arch NVCC=$nvcc CUDA_VERSION=$version CUDA_INCLUDE=$cuda_include CUDA_LIB=$cuda_lib"
