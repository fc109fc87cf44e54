# The targets for exercises and for those who teach. docs/grading.md describes them.

# The grader reads make's other variables from its environment.
GRADER = python=$$($(SCRIPTS)/python.sh) && $(DRY_RUN) env LESSON=$(LESSON) PYTHONPATH=$(ROOT)/tools "$$python" -m grader

.PHONY: grade handout autograder
grade:
	+@$(GRADER)

handout:
	@$(SCRIPTS)/handout.sh "$(or $(DESTDIR),$(ROOT))"

autograder:
	@points=$$($(GRADER) --print-assignment) && \
	  $(SCRIPTS)/autograder.sh "$(or $(DESTDIR),$(ROOT))" <<<"$$points"

# What the grader asks of make: why the graded programs could not use a GPU, if so, and the parts of kit.mk.
KIT_SETTINGS := QUIET=1 V= PRECISION=float SANITIZE= WERROR=
.PHONY: grader-backend grader-kit grader-counting-kit
grader-backend:
	+@obstacle=$$($(call build,obstacle,$(KIT_SETTINGS)) 9>&1 >&2) || exit; \
	  if [ -z "$$obstacle" ]; then $(call build,backend,$(KIT_SETTINGS)); else echo "$${obstacle%%$$'\n'*}" >&2; echo cpu; fi

grader-kit:
	+@$(call build,kit,$(KIT_SETTINGS))

grader-counting-kit:
	+@$(call build,kit,$(KIT_SETTINGS) $(EXPLAIN_SETTINGS))
