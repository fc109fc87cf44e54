# `make` builds ./run for this lesson. `make help` lists the other targets.
LESSON := 03_linear_algebra
include ../common.mk
