#!/usr/bin/env bash
# dist.sh FOLDER packs the sources as cuda-ladder-VERSION.tar.gz in that folder.
set -euo pipefail
folder=$(realpath "$1")
cd "$(dirname "$0")/../.."
name=cuda-ladder-$(common/make/version.sh)

# In a clone, what git tracks. In an unpacked archive, whatever .gitignore does not name.
list_sources() {
  if [[ -e .git ]]; then
    git ls-files -z
  else
    local pattern ignored=()
    while read -r pattern; do
      if [[ $pattern == !* ]]; then
        ignored=(-path "./${pattern#!}" -printf '%P\0' -o "${ignored[@]}")
      else
        ignored+=(-name "${pattern%/}" -prune -o)
      fi
    done <.gitignore
    find . -mindepth 1 "${ignored[@]}" ! -type d -printf '%P\0' | sort -z
  fi
}

list_sources | tar --create --gzip --file "$folder/$name.tar.gz" --null --files-from - \
  --transform "s,^,$name/,S" --owner 0 --group 0 --numeric-owner
echo "$folder/$name.tar.gz"
