# Sourced by handout.sh and autograder.sh. Goes to the root, and makes a temporary folder, $stage.

cd "$(dirname "$0")/../.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# copy_for_students NAME copies the course to $stage/NAME, without solutions, answers and the tests, which need
# them. It names what it takes, so grades and submissions kept at the root stay behind. Git is not asked, so
# private exercises come along.
copy_for_students() {
  mkdir "$stage/$1"
  local path taken=()
  for path in 0[0-9]_* assignments/*.ini common docs requirements tools Makefile common.mk pyproject.toml README.md \
    report.md CHANGELOG.md LICENSE* .gitignore .clang-format; do
    [[ ! -e $path ]] || taken+=("$path")
  done
  tar --create --ignore-case --exclude 'solution*' --exclude '*[_-]solution*' --exclude '*answers*.md' \
    --exclude 'grades.*' --exclude run --exclude __pycache__ --exclude '*~' --exclude '.*.sw?' "${taken[@]}" |
    tar --extract --directory "$stage/$1"
  find "$stage/$1" -name '*.md' -exec sed -i -E 's/\[([^]]*)\]\([^)]*answers[^)]*\.md[^)]*\)/\1 (with your instructor)/g' {} +
}
