# The targets that start the program.

# Lessons 00 and 01 have no harness, and so take none of its options.
harness_options = $(if $(filter 00_% 01_%,$(LESSON)),,$1 $(if $(filter 1,$(SANITIZE)),--no-guards))
PROGRAM_COMMAND = "$(if $(findstring /,$(PROGRAM)),,./)$(PROGRAM)"
EMULATED := $(ROOT)/build/emulated/$(LESSON)$(if $(LESSON),/)run
# make -n runs recipe lines that start with +, so there the program is only shown.
DRY_RUN := $(if $(findstring n,$(firstword -$(MAKEFLAGS))),echo)

# $(call start,OPTIONS) builds the program and runs it. Where a CUDA build would find no GPU, it does so with
# the emulator's build instead, which is kept away from ./run. BACKEND and LAUNCH are taken on trust.
start = obstacle=$$( $(if $(BACKEND)$(LAUNCH)$(DRY_RUN),,$(call build,obstacle,QUIET=1 V=)) ) || exit; \
  if [ -z "$$obstacle" ]; then \
    $(call build,program) && $(DRY_RUN) $(LAUNCH) $(PROGRAM_COMMAND) $(call harness_options,$1) $(ARGS); \
  else \
    printf '%s\n' "$$obstacle" "Running on the CPU emulator instead." >&2; \
    $(call build,program,BACKEND=cpu PROGRAM=$(EMULATED)) && $(DRY_RUN) $(EMULATED) $(call harness_options,$1) $(ARGS); \
  fi

.PHONY: run check
run:
	+@$(call start)

check:
	+@$(call start,--size awkward --once)
