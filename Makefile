# All lessons together. `make help` lists the targets.
LESSON :=
include common.mk
