# make explain: the emulator's build, with a call into this folder before every load and store of a kernel.

EXPLAINED := $(ROOT)/build/explain/$(LESSON)$(if $(LESSON),/)run

# ThreadSanitizer's instrumentation makes the calls; hooks.cpp takes the place of its library. Optimisation
# would lose accesses, and so would a struct that is passed by value without its copy constructor. The hooks do take
# fences, which the compiler warns of.
EXPLAIN_FLAGS := -O0 -g1 -fsanitize=thread -Wno-tsan -fno-elide-constructors -fsanitize-coverage=trace-pc -fsanitize=bounds
EXPLAIN_SOURCES := $(patsubst $(ROOT)/%,%,$(wildcard $(ROOT)/common/emulator/explain/*.cpp))
EXPLAIN_SETTINGS := BACKEND=cpu SANITIZE= EMULATOR_FLAGS='$(EXPLAIN_FLAGS)' EXTRA_SOURCES='$(EXPLAIN_SOURCES)' \
  LDFLAGS=-no-pie

.PHONY: explain explainer
explain:
	+@$(call build,program,$(EXPLAIN_SETTINGS) PROGRAM=$(EXPLAINED)) && \
	  $(DRY_RUN) env CUDA_LADDER_COUNTS="$(call from_home,$(COUNTS))" $(EXPLAINED) $(call arguments,--once --no-guards)

# Only builds it, as PROGRAM.
explainer:
	+@$(call build,program,$(EXPLAIN_SETTINGS))
