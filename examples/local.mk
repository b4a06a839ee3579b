# `make examples` builds the programs that `./quickstart demo` runs.
EXAMPLES = examples/linked examples/leaky
EXTRA_PROGRAMS += $(EXAMPLES)
CLEANFILES += $(EXAMPLES)
EXTRA_DIST += quickstart
PHONY_TARGETS += examples

examples_linked_LDADD = libgc.la
examples_linked_LDFLAGS = -no-install

examples: $(EXAMPLES)
