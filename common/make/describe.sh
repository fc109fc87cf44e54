#!/usr/bin/env bash
# describe.sh VERSION TOOLKIT FLAGS FILE:NEEDS:UNMET... prints the definition of `this_build` (harness/build.h).
set -euo pipefail

echo '#include "harness/build.h"'
printf 'const Build this_build{"%s", R"text(%s)text", R"text(%s)text", {\n' "$1" "$2" "$3"
for rung in "${@:4}"; do
  IFS=: read -r file needs unmet <<<"$rung"
  printf '  {"%s", "%s", "%s"},\n' "$file" "${needs//,/ }" "$unmet"
done
echo '}};'
