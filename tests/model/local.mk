check_PROGRAMS += tests/model/model
tests_model_model_SOURCES = $(test_support) tests/model/main.c \
	tests/model/graph.c tests/model/graph.h tests/model/mutator.c tests/model/mutator.h \
	tests/model/object.c tests/model/object.h tests/model/witness.c tests/model/witness.h
tests_model_model_LDFLAGS = $(test_ldflags)
tests_model_model_LDADD = libgc.la
EXTRA_DIST += tests/model/runs
