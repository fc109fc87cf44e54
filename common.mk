# What every Makefile of the course includes. docs/make.md describes the targets and variables.
#
# A build has three steps, each a file in common/make/:
#   configure.sh  finds the toolkit and the GPU, and settles BACKEND and ARCH
#   select.sh     picks the source files, from ONLY and their NEEDS lines
#   program.mk    compiles and links them; compile.mk has the compiler commands

ifneq ($(filter 3.%,$(MAKE_VERSION)),)
  $(error this is GNU Make $(MAKE_VERSION), and the course needs 4.0 or later; see docs/setup.md)
endif

ROOT := $(if $(LESSON),..,.)
SCRIPTS := $(ROOT)/common/make
PROGRAM ?= ./run

# make -n runs recipe lines that start with +, so there a command behind this is only shown.
DRY_RUN := $(if $(findstring n,$(firstword -$(MAKEFLAGS))),echo)

SHELL := bash
MAKEFLAGS += --no-print-directory --no-builtin-rules
# The targets here share object files, so they take turns. The parallel work is in program.mk.
.NOTPARALLEL:
.DEFAULT_GOAL := all

# Some shells leave the ~ in NAME=~/folder as it is.
from_home = $(if $(filter ~/%,$(firstword $1)),$(subst ~/,$(HOME)/,$1),$1)

# A toolkit named on the command line is the only one tried; one from the environment is only the first.
ifeq ($(origin CUDA_HOME),command line)
  NVCC := $(call from_home,$(CUDA_HOME))/bin/nvcc
endif
export NVCC CXX PROGRAM

# Use the cores there are, unless the user gave a count.
JOBS = $(if $(filter-out -j,$(filter -j% --jobserver%,$(MAKEFLAGS))),,-j$(shell n=$$(nproc); echo $$((n < 16 ? n : 16))))

# $(call build,GOALS,VARIABLE=value ...) is a command that makes goals of program.mk. The goal `program`
# puts this folder's program at PROGRAM. Start its recipe line with +, so that it shares make's job slots.
build = (settings=$$(env $2 $(SCRIPTS)/configure.sh) && \
  $(MAKE) $(JOBS) -C $(ROOT) -f common/make/program.mk LESSON=$(LESSON) $2 $$settings $1)

.PHONY: all clean help
all:
	+@$(call build,program $(if $(LESSON)$(ONLY)$(SOURCE)$(EXTRA_RUNGS)$(filter-out ./run,$(PROGRAM)),,lessons))

clean:
	rm -rf run $(if $(LESSON),$(ROOT)/build/*/*/$(LESSON),build 0[0-9]_*/run)

help:
	@cat $(SCRIPTS)/help.txt

include $(addprefix $(SCRIPTS)/,run.mk inspect.mk develop.mk package.mk coursework.mk)
-include $(SCRIPTS)/report.mk
-include $(ROOT)/common/emulator/explain/explain.mk
