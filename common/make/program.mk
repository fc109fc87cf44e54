# Puts programs together. common.mk runs this in the root, with the settings from configure.sh.

SHELL := bash
.SHELLFLAGS := -o pipefail -c
.DELETE_ON_ERROR:

VERSION := $(shell common/make/version.sh)
LESSONS := $(patsubst %/run.cu,%,$(sort $(wildcard 0[0-9]_*/run.cu)))
PROBLEM_LESSONS := $(filter-out 00_% 01_%,$(LESSONS))
HARNESS_SOURCES := $(wildcard common/harness/*.cpp common/harness/*/*.cpp common/harness/*.cu)

include common/make/compile.mk

tagged = $(patsubst $1:%,%,$(filter $1:%,$2))
field = $(word $1,$(subst :, ,$2))
select = $(shell $(foreach name,ONLY EXTRA_RUNGS LESSON SM PRECISION LIBRARIES,$(name)=$(call quote,$($(name)))) \
  common/make/select.sh $1)

# $(call program_rules,GOAL,LESSONS,DESTINATION). Each choice of files is linked in a folder of its own and then
# copied, so the destination always holds what was last asked for.
define program_rules
  ifneq ($(filter 00_% 01_%,$2),)
    plan := source:$2/run.cu
  else
    plan := $$(call select,$2) $(addprefix source:,$(HARNESS_SOURCES))
    $$(if $$(filter complete,$$(plan)),,$$(error nothing was built))
  endif
  linked := $$(call objects,$$(call tagged,source,$$(plan)) $(RUNTIME_SOURCES) $(EXTRA_SOURCES))
  folder := $(BUILD)/program-$$(call checksum,$(VERSION) $$(plan) $$(linked) $$(LINKER))
  -include $$(linked:.o=.d)

  $$(call objects,$$(call tagged,hopper,$$(plan))): TARGET = 90a
  $$(foreach extra,$$(call tagged,extra,$$(plan)), \
    $$(eval $$(call objects,$$(call field,1,$$(extra))): PROBLEM_INCLUDE = -I$$(call field,2,$$(extra))))
  $$(folder)/build.o: RUNGS := $$(call tagged,rung,$$(plan))
  $$(folder)/run: NEEDED := $$(sort $$(call tagged,library,$$(plan)))
  $$(folder)/run: SHOWN := $(if $(word 2,$2),,$2/)run
  $$(folder)/run: $$(linked) $(if $(filter 00_% 01_%,$2),,$$(folder)/build.o)

  .PHONY: $1
  $1: $$(folder)/run
	@cmp -s $$< $3 || install -DT $$< $3
endef

$(BUILD)/%/build.o: common/harness/build.h common/make/describe.sh
	@mkdir -p $(@D)
	@common/make/describe.sh $(VERSION) '$(TOOLKIT)' $(call quote,$(strip $(COMMON_FLAGS) $(KERNEL_FLAGS))) $(RUNGS) \
	  | $(HOST_COMPILER) $(HOST_FLAGS) -O0 -x c++ -c - -o $@
.PRECIOUS: $(BUILD)/%/build.o

$(BUILD)/%/run:
	@mkdir -p $(@D)
	$(call step,link,$(SHOWN))$(LINKER) $^ $(foreach name,$(NEEDED),$(call link_library,$(name))) $(RUNTIME_LINK) -o $@

DESTINATION := $(call quote,$(if $(filter /%,$(firstword $(PROGRAM))),,$(or $(LESSON),.)/)$(PROGRAM))
ifneq ($(filter program,$(MAKECMDGOALS)),)
  $(eval $(call program_rules,program,$(or $(LESSON),$(PROBLEM_LESSONS)),$$(DESTINATION)))
endif

.PHONY: lessons
ifneq ($(filter lessons,$(MAKECMDGOALS)),)
  $(foreach lesson,$(LESSONS),$(eval $(call program_rules,$(lesson),$(lesson),$(lesson)/run)))
  lessons: $(LESSONS)
	@:
endif

# Prints why a CUDA program could not run here, or nothing. That takes a second, where the whole build takes
# minutes. It prints to descriptor 9, apart from whatever make and the compiler have to say.
.PHONY: obstacle
ifeq ($(BACKEND),cuda)
  PROBE := $(KERNEL_DIR)/common/make/probe.cu
  -include $(PROBE).d
  $(PROBE).run: $(PROBE).o
	@$(LINKER) $^ $(RUNTIME_LINK) -o $@
  obstacle: $(PROBE).run
	@$< >&9
else
  obstacle:
	@:
endif

.PHONY: backend
backend:
	@echo $(BACKEND)

include common/make/tidy.mk
-include tools/profiler/profiler.mk
