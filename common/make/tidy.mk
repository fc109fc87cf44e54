# clang-tidy, a file at a time, so that it runs in parallel and only on what changed. Part of program.mk.

ifneq ($(filter tidy,$(MAKECMDGOALS)),)

TIDY_DIR := $(BUILD)/tidy
CODE := $(shell find $(wildcard 0[0-9]_* common tools) -regex '.*\.\(h\|cuh\|cu\|cpp\)')
TIDY_FILES := $(filter %.cpp %.cu,$(CODE))

# Parsing for the host covers the kernels' bodies too, in half the time.
TIDY_FLAGS = -x c++ $(CUDA_HEADERS)
$(TIDY_DIR)/%.cu.ok: TIDY_FLAGS = -x cuda --cuda-host-only --cuda-path=$(dir $(CUDA_INCLUDE)) -nocudalib \
  -Wno-unknown-cuda-version $(CUDA_HEADERS) -isystem $(CUDA_INCLUDE)/cccl -include common/make/like_nvcc.h
NEED_DOUBLE := $(shell grep -l '^NEEDS.*double' $(TIDY_FILES))
$(patsubst %,$(TIDY_DIR)/%.ok,$(NEED_DOUBLE)): TIDY_FLAGS += -UBUILD_REAL -DBUILD_REAL=double
$(patsubst %,$(TIDY_DIR)/%.ok,$(LISTS)): TIDY_FLAGS = -x c++ $(CUDA_HEADERS)

.PHONY: tidy
tidy: $(patsubst %,$(TIDY_DIR)/%.ok,$(TIDY_FILES))
	@:

$(TIDY_DIR)/%.ok: % .clang-tidy $(filter %.h %.cuh,$(CODE))
	@mkdir -p $(@D)
	$(call step,tidy,$<)clang-tidy --quiet $< -- $(COMMON_FLAGS) -DBUILD_ARCH=90 $(TIDY_FLAGS)
	@touch $@

endif
