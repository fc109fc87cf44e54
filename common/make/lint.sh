#!/usr/bin/env bash
# The linters that need no compiler flags. clang-tidy is in tidy.mk.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit
status=0

find 0[0-9]_* common tools tests -regex '.*\.\(h\|cuh\|cu\|cpp\)' -exec clang-format --dry-run --Werror {} + || status=1
ruff check --quiet || status=1
ruff format --quiet --diff || status=1
# A command in tools/ has no .py in its name, so look at its first line too.
{ find tools -name '*.py' && grep -rlI '^#!.*python' tools --exclude '*.py'; } |
  xargs --no-run-if-empty mypy --scripts-are-modules || ((PIPESTATUS[1] == 0)) || status=1
exit $status
