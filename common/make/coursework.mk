# The targets for exercises and for those who teach. docs/grading.md describes them.

# The grader reads make's other variables from its environment.
GRADER = python=$$($(SCRIPTS)/python.sh) && \
  $(DRY_RUN) exec env LESSON=$(LESSON) PYTHONPATH=$(ROOT)/tools "$$python" -X utf8 -m grader

.PHONY: grade handout autograder grader-prepare
grade:
	+@$(GRADER) grade

handout autograder:
	@$(GRADER) $@

# Builds what grading needs, and grades nothing.
grader-prepare:
	+@$(GRADER) prepare

# What the grader asks of make: why the graded programs could not use a GPU, if so, and the parts of kit.mk.
KIT_SETTINGS := QUIET=1 V= PRECISION=float SANITIZE= SOURCE=
.PHONY: grader-backend grader-kit
grader-backend:
	+@obstacle=$$($(call build,obstacle,$(KIT_SETTINGS)) 9>&1 >&2) || exit; \
	  if [ -z "$$obstacle" ]; then $(call build,show-BACKEND,$(KIT_SETTINGS)); else echo "$${obstacle%%$$'\n'*}" >&2; echo cpu; fi

grader-kit:
	+@$(call build,kit,$(KIT_SETTINGS))
