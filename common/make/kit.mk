# What tools/grader needs to turn a submission into a program. Part of program.mk.
#
# Builds the harness and the problems of the exercises whose rungs KIT lists, but none of those rungs. Prints
# three lines: the command that compiles $1 into $2.o, the command that links its arguments, and where a
# problem's object is kept. -MD lists system headers too, among which the grader looks for libraries.

ifneq ($(filter kit,$(MAKECMDGOALS)),)

KIT_LIST := $(BUILD)/kit-$(call checksum,$(VERSION) $(KIT) $(KERNEL_DIR))/build.o
$(KIT_LIST): RUNGS := $(addsuffix ::,$(KIT))
KIT_OBJECTS := $(call objects,$(HARNESS_SOURCES) $(RUNTIME_SOURCES) $(EXTRA_SOURCES)) $(KIT_LIST)
KIT_PROBLEMS := $(call objects,$(addsuffix problem.cpp,$(dir $(KIT))))
-include $(KIT_OBJECTS:.o=.d) $(KIT_PROBLEMS:.o=.d)

.PHONY: kit
kit: $(KIT_OBJECTS) $(KIT_PROBLEMS)
	@printf '%s\n' $(call quote,$(foreach <,$$1,$(foreach @,$$2.o,$(subst -MMD,-MD,$(compile_kernel))))) \
	  $(call quote,$(LINKER) $(KIT_OBJECTS) "$$@" $(RUNTIME_LINK)) $(HOST_DIR)

endif
