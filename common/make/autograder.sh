#!/usr/bin/env bash
# autograder.sh FOLDER packs autograder.zip for Gradescope in that folder. It reads the assignment to grade from
# standard input.
set -euo pipefail
archive=$(realpath "$1")/autograder.zip
source "$(dirname "$0")/students_copy.sh"

cat >"$stage/assignment.ini"
copy_for_students course
cp tools/grader/gradescope/* "$stage"
cd "$stage"
"${PYTHON:-python3}" -m zipfile --create "$archive" ./*
echo "$archive"
