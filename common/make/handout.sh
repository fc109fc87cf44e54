#!/usr/bin/env bash
# handout.sh FOLDER packs the students' copy of the course as cuda-ladder-handout.tar.gz in that folder.
set -euo pipefail
archive=$(realpath "$1")/cuda-ladder-handout.tar.gz
source "$(dirname "$0")/students_copy.sh"

for folder in 0[0-9]_*/exercises/*/; do
  file=$folder$(basename "$folder").cu
  [[ ! -f $file ]] || grep -qE '^[^/]*(todo\(\)|started = false)' "$file" ||
    echo "Warning: $file has been started, and is handed out as it is." >&2
done

copy_for_students cuda-ladder
tar --create --gzip --file "$archive" --directory "$stage" --owner 0 --group 0 --numeric-owner cuda-ladder
echo "$archive"
