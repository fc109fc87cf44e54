# `make` builds ./run for this lesson. `make help` lists the other targets.
LESSON := 01_timing
include ../common.mk
