#!/usr/bin/env bash
# handout.sh FOLDER packs the students' copy of the course as cuda-ladder-handout.tar.gz in that folder.
set -euo pipefail
archive=$(realpath "$1")/cuda-ladder-handout.tar.gz
source "$(dirname "$0")/students_copy.sh"

copy_for_students cuda-ladder
tar --create --gzip --file "$archive" --directory "$stage" --owner 0 --group 0 --numeric-owner cuda-ladder
echo "$archive"
