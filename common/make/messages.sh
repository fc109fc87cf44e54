# Sourced by the scripts in this folder. Their standard output is for make, so people read standard error.

say() { printf '%s\n' "$@" >&2; }

die() {
  say "$@"
  exit 2
}
