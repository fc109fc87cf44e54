# `make` builds ./run for this lesson. `make help` lists the other targets.
LESSON := 00_deviceQuery
include ../common.mk
