# `make` builds ./run for this lesson. `make help` lists the other targets.
LESSON := 02_conv
include ../common.mk
