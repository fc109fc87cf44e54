"""What `make grade` runs. docs/grading.md describes it."""
