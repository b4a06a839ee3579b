# `make examples` builds them all. `./quickstart demo` runs the first two.
EXAMPLES = examples/linked examples/leaky examples/census
EXTRA_PROGRAMS += $(EXAMPLES)
CLEANFILES += $(EXAMPLES)
EXTRA_DIST += quickstart
PHONY_TARGETS += examples

examples_linked_LDADD = libgc.la
examples_linked_LDFLAGS = -no-install
examples_census_LDADD = libgc.la
examples_census_LDFLAGS = -no-install -pthread

examples: $(EXAMPLES)
