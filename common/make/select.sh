#!/usr/bin/env bash
# select.sh LESSON... picks the lessons' source files for one program. It runs in the root, and reads ONLY,
# EXTRA_RUNGS, BACKEND, BUILD_ARCH, PRECISION and LIBRARIES (those installed). It prints tagged words:
#   source:FILE             compile and link this
#   hopper:FILE             ... for sm_90a
#   extra:FILE:FOLDER       ... with the headers of this problem
#   library:NAME            link this library
#   rung:FILE:NEEDS:UNMET   list this rung; its needs are joined by commas
#   complete                the last word, since make does not see an exit status
set -euo pipefail
shopt -s nullglob
source common/make/messages.sh

declare -A folder_of chosen needs_of seen
problems=() exercises=() rungs=() built=()

find_problems() {
  local lesson file
  for lesson; do
    # Without problems, a lesson's run.cu is a whole program of its own.
    if compgen -G "$lesson/*/problem.cpp" >/dev/null; then echo "source:$lesson/run.cu"; fi
    for file in "$lesson"/*/problem.cpp; do
      file=${file%/*}
      problems+=("${file##*/}")
      folder_of[${file##*/}]=$file
    done
    # An exercise is built only when ONLY names it.
    for file in "$lesson"/exercises/*/problem.cpp; do
      file=${file%/*}
      exercises+=("${file##*/}")
      folder_of[${file##*/}]=$file
    done
  done
}

# The problem that a rung belongs to is named by its folder, wherever that is.
set_problem() {
  problem=${1%/*}
  problem=${problem##*/}
}

# choose NAME takes a problem, or one rung of it by file stem or number.
choose() {
  local name=${1,,} stem='' file stems=() found=''
  name=${name%/}
  [[ $name != */* ]] || stem=${name#*/}
  stem=${stem%.cu} name=${name%%/*}
  [[ -n $name && -n ${folder_of[$name]:-} ]] || die "ONLY: there is no problem '$name' here. Choose from: ${problems[*]:-${exercises[*]}}"
  [[ ${folder_of[$name]} != */exercises/* ]] || stem=${stem:-$name} # the student's file, not the solutions
  for file in "${folder_of[$name]}"/*.cu "${extras[@]}"; do
    [[ $file == */"$name"/*.cu ]] || continue
    local own=${file##*/}
    own=${own%.cu}
    stems+=("$own")
    if [[ -z $stem || $stem == "${own,,}" || $stem == "${own%%_*}" ]]; then chosen[$file]=1 found=1; fi
  done
  [[ -z $stem || -n $found ]] || die "ONLY: $name has no rung '$stem'. Choose from: ${stems[*]}"
  chosen[$name]=1
}

read_needs() {
  local file line
  while IFS=: read -r file line; do
    line=${line#NEEDS(}
    line=${line%%)*}
    needs_of[$file]+=" ${line//,/ }"
  done < <(grep -H '^NEEDS(' /dev/null "$@")
}

is_met() {
  case $1 in
    float | double) [[ $PRECISION == "$1" ]] ;;
    gpu) [[ $BACKEND == cuda ]] ;;
    sm_90a) ((BUILD_ARCH == 90)) ;;
    sm_[1-9][0-9] | sm_[1-9][0-9][0-9]) ((BUILD_ARCH >= ${1#sm_})) ;;
    cublas | cusolver | cusparse) [[ " $LIBRARIES " == *" $1 "* ]] ;;
    *) die "$2: NEEDS($1) is none of gpu, sm_NN, sm_90a, float, double, cublas, cusolver and cusparse." ;;
  esac
}

# Puts a file into the build if it can be. Sets `needs`, and `unmet` to the first one that is not met.
take() {
  local need
  read -ra needs <<<"${needs_of[$1]:-}"
  unmet=
  for need in "${needs[@]}"; do is_met "$need" "$1" || unmet=${unmet:-$need}; done
  [[ -z $unmet ]] || return 0
  echo "source:$1"
  built+=("$1")
  for need in "${needs[@]}"; do
    case $need in
      sm_90a) echo "hopper:$1" ;;
      cublas | cusolver | cusparse) echo "library:$need" ;;
    esac
  done
}

# Follows the #include lines of what is built so far, and takes the .cu files beside each header
# of shared code or of a problem's tuned/ folder.
take_blocks() {
  local file header path block source problem
  while ((${#built[@]})); do
    local wave=("${built[@]}")
    built=()
    while IFS=: read -r file header; do
      header=${header#*\"}
      set_problem "$file"
      for path in "${file%/*}/$header" "common/$header" "${folder_of[$problem]:-.}/$header"; do
        [[ ! -f $path ]] || break
      done
      [[ $path != *../* ]] || path=$(realpath -m --relative-base=. "$path")
      [[ -f $path && -z ${seen[$path]:-} ]] || continue
      seen[$path]=1
      built+=("$path")
      [[ $path =~ ^(common/gemm|[^/]+/shared|[^/]+/[^/]+/tuned)(/[^/]+)*/ && -z ${seen[${BASH_REMATCH[0]}]:-} ]] || continue
      block=${BASH_REMATCH[0]}
      seen[$block]=1
      read_needs "$block"*.cu
      for source in "$block"*.cu; do take "$source"; done
    done < <(grep -Ho '^ *# *include "[^"]*' "${wave[@]}")
  done
}

find_problems "$@"

extras=()
for file in ${EXTRA_RUNGS:-}; do
  [[ $file == /* ]] || file=${LESSON:-.}/$file
  [[ -f $file && $file == *.cu ]] || die "EXTRA_RUNGS: $file is not a .cu file."
  file=$(realpath -s --relative-base=. "$file")
  set_problem "$file"
  [[ -n ${folder_of[$problem]:-} ]] ||
    die "EXTRA_RUNGS: $file must be in a folder named for its problem, one of: ${problems[*]}"
  [[ ! -e ${folder_of[$problem]}/${file##*/} ]] || die "EXTRA_RUNGS: $problem already has a rung ${file##*/}."
  echo "extra:$file:${folder_of[$problem]}"
  extras+=("$file")
  chosen[$file]=1 chosen[$problem]=1
done

read -ra names <<<"${ONLY:-}"
((${#names[@]})) || names=("${problems[@]}")
for name in "${names[@]}"; do choose "$name"; done

for name in "${problems[@]}" "${exercises[@]}"; do
  [[ -n ${chosen[$name]:-} ]] || continue
  echo "source:${folder_of[$name]}/problem.cpp"
  for file in "${folder_of[$name]}"/*.cu; do [[ -z ${chosen[$file]:-} ]] || rungs+=("$file"); done
done
rungs+=("${extras[@]}")

read_needs "${rungs[@]}"
for file in "${rungs[@]}"; do
  [[ $file != *[^[:alnum:]_./+@-]* ]] || die "make cannot build '$file': keep to letters, digits and _ . + - in its path."
  take "$file"
  words=${needs[*]}
  echo "rung:$file:${words// /,}:$unmet"
done
take_blocks
echo complete
