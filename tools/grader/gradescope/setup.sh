#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image.
set -euo pipefail
apt-get update
apt-get install --yes g++ make python3

# A zip does not keep the right to execute.
cd "$(dirname "$0")/course"
chmod +x common/make/*.sh

# Grading the skeletons builds the harness, so that a submission waits only for its own files.
make grade ASSIGNMENT=../assignment.ini
