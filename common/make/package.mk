# The targets that take the course elsewhere. They cover all of it, from whichever folder.

PREFIX ?= ~/.local
INSTALLED = $(DESTDIR)$(call from_home,$(PREFIX))/bin/cuda-ladder

.PHONY: install dist
install:
	+@command=$$(realpath -ms -- "$(INSTALLED)") && $(call build,program,LESSON= SOURCE= PROGRAM="$$command") || exit; \
	  echo "Installed $$command"; \
	  $(find_obstacle); \
	  [ -z "$$obstacle" ] || echo "It needs a GPU, and none is usable here. For the emulator: make install BACKEND=cpu" >&2

dist:
	@$(SCRIPTS)/dist.sh "$(or $(DESTDIR),$(ROOT))"
