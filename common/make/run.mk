# The targets that start the program.

PROGRAM_COMMAND = "$(if $(findstring /,$(PROGRAM)),,./)$(PROGRAM)"
EMULATED := $(ROOT)/build/emulated/$(LESSON)$(if $(LESSON),/)run
NO_HARNESS := $(SOURCE)$(filter 00_% 01_%,$(LESSON))

# $(call arguments,OPTIONS) is those options of the harness, where there is one, and then the user's.
arguments = $(if $(NO_HARNESS),,$1 $(if $(filter 1,$(SANITIZE)),--no-guards)) $(ARGS)
AWKWARD = $(if $(filter --size% --load%,$(ARGS)),,--size awkward)

# A command that sets $obstacle to why a CUDA build could not run here, if so. With LAUNCH it runs elsewhere.
find_obstacle = obstacle=$$( $(if $(LAUNCH)$(DRY_RUN),,$(call build,obstacle,QUIET=1 V=) 9>&1 >&2) ) || exit

# $(call start,OPTIONS) builds the program and runs it. Where a CUDA build would find no GPU, it does so with
# the emulator's build instead, which is kept away from ./run. A BACKEND that the user chose stands.
start = $(if $(BACKEND),obstacle=,$(find_obstacle)); \
  if [ -z "$$obstacle" ]; then \
    $(call build,program) && $(DRY_RUN) $(LAUNCH) $(PROGRAM_COMMAND) $(call arguments,$1); \
  else \
    printf '%s\n' "$$obstacle" "Running on the CPU emulator instead. For a ./run that does so: make BACKEND=cpu" >&2; \
    $(call build,program,BACKEND=cpu PROGRAM=$(EMULATED)) && $(EMULATED) $(call arguments,$1); \
  fi

.PHONY: run check backend
run:
	+@$(call start)

check:
	+@$(call start,$(AWKWARD) --once)

# Prints cuda or cpu: whichever can run on this machine.
backend:
	+@$(find_obstacle); \
	  if [ -z "$$obstacle" ]; then $(call build,backend,QUIET=1); else echo "$$obstacle" >&2; echo cpu; fi
