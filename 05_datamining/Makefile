# `make` builds ./run for this lesson. `make help` lists the other targets.
LESSON := 05_datamining
include ../common.mk
