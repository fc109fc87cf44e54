# What tools/grader needs to turn a submission into a program. Part of program.mk.
#
# KIT lists the exercises' rungs. This builds a judge and a server for their problems, and all of a runner but the
# rung and its problem. It then prints the commands and paths that the grader needs, as NAME=value lines.

ifneq ($(filter kit,$(MAKECMDGOALS)),)

NATIVE := tools/grader/native
KIT_DIR := $(BUILD)/kit-$(call checksum,$(VERSION) $(KIT) $(KERNEL_DIR) $(HOST_DIR) $(EMULATOR_DIR) $(LDFLAGS))
KIT_HARNESS := $(call objects,$(filter-out %/main.cpp common/harness/output/%,$(HARNESS_SOURCES)))
KIT_PROBLEMS := $(call objects,$(addsuffix problem.cpp,$(dir $(KIT))))
KIT_JUDGE := $(call objects,$(wildcard $(NATIVE)/judge/*.cpp))
KIT_SERVER := $(call objects,$(wildcard $(NATIVE)/server/*.cpp))
KIT_RUNNER := $(call objects,$(wildcard $(NATIVE)/runner/*.cpp))
-include $(addsuffix .d,$(KIT_HARNESS) $(KIT_PROBLEMS) $(KIT_JUDGE) $(KIT_SERVER) $(KIT_RUNNER) $(EMULATOR_OBJECTS))

# make expands a recipe only to run it, so this speaks once if anything is compiled, and otherwise not at all.
announce = $(eval announce :=)$(shell echo "Building the harness, which takes a minute or two the first time." >&2)
$(eval step = $$(announce)$(value step))

$(KIT_DIR)/build.o: RUNGS := $(addsuffix ::,$(KIT))
# From an archive, each program takes only the objects that it uses.
$(KIT_DIR)/harness.a: $(KIT_HARNESS) $(KIT_DIR)/build.o
	@rm -f $@.part && ar qcsT $@.part $^ && mv $@.part $@

# The runner reads the sizes of a kernel's parameters with the emulator's parser.
KIT_PARSER := $(filter $(addprefix $(EMULATOR_DIR)/common/emulator/,parse/% runtime/fatbin.%),$(EMULATOR_OBJECTS))
# A weak definition of each call that the emulator knows. It counts only where the runner has none of its own.
$(KIT_DIR)/refusals.o: $(EMULATOR_OBJECTS)
	@mkdir -p $(@D)
	@{ echo 'void refuse_call(const char*);'; nm $^ | grep -v cudaLadder | \
	  sed -En 's/.* T (cu(da)?[A-Z]\w*)$$/extern "C" __attribute__((weak)) void \1() { refuse_call(__func__); }/p'; } | \
	  $(HOST_COMPILER) -x c++ -c - -o $@.part && mv $@.part $@
KIT_RUNNER_PARTS := $(KIT_RUNNER) $(KIT_PARSER) $(KIT_DIR)/refusals.o

# The end of a link, for each backend. The emulator looks for faults also when a GPU grades.
KIT_cpu := $(KIT_PROBLEMS) $(KIT_DIR)/harness.a $(EMULATOR_OBJECTS) $(LIBRARIES_LINK)
KIT_cuda := $(KIT_PROBLEMS) $(KIT_DIR)/harness.a $(CUDA_FOLDERS) $(CUDA_RUNTIME) $(LIBRARIES_LINK)
KIT_LINKED := $(KIT_PROBLEMS) $(KIT_DIR)/harness.a $(EMULATOR_OBJECTS) | $(LINKS)

$(KIT_DIR)/judge-cpu $(KIT_DIR)/judge-cuda: $(KIT_DIR)/judge-%: $(KIT_JUDGE) $(KIT_LINKED)
	@$(LINKER) $(KIT_JUDGE) $(KIT_$*) -o $@.part && mv $@.part $@

$(KIT_DIR)/server-cpu $(KIT_DIR)/server-cuda: $(KIT_DIR)/server-%: $(KIT_SERVER) $(KIT_LINKED)
	@$(LINKER) $(KIT_SERVER) $(KIT_$*) -o $@.part && mv $@.part $@

# WERROR=1 is for the course's own code. A warning costs a student nothing.
SUBMISSION_NVCC = $(filter-out -Werror=all-warnings -Xcompiler=-Werror,$(NVCC_COMMAND))

.PHONY: kit
kit: $(KIT_RUNNER_PARTS) $(foreach backend,$(sort cpu $(BACKEND)),$(addprefix $(KIT_DIR)/,judge-$(backend) server-$(backend)))
	@printf '%s\n' folder=$(KIT_DIR) objects=$(HOST_DIR) sm=$(SM) $(call quote,nvcc=$(SUBMISSION_NVCC)) \
	  $(call quote,linker=$(LINKER) $(KIT_RUNNER_PARTS)) $(call quote,libraries=$(KIT_DIR)/harness.a $(LDFLAGS) -ldl) \
	  $(call quote,tools=$(NVCC) $(HOST_COMPILER) nvcc) $(call quote,toolkit=$(CUDA_HOME) $(CUDA_INCLUDE) $(CUDA_LIB))

endif
