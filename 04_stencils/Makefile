# `make` builds ./run for this lesson. `make help` lists the other targets.
LESSON := 04_stencils
include ../common.mk
