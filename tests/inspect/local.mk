check_PROGRAMS += tests/inspect/answers
tests_inspect_answers_SOURCES = $(test_cases) tests/inspect/answers.c
tests_inspect_answers_LDFLAGS = $(test_ldflags)
tests_inspect_answers_LDADD = libgc.la

if ON_LINUX
inspect_subjects = tests/inspect/heaps.c tests/inspect/leaky.c tests/inspect/subject.c \
	tests/inspect/subject.h
# The checks name lines and frames, whatever CFLAGS says.
inspect_cflags = $(AM_CFLAGS) -g -fno-optimize-sibling-calls

check_PROGRAMS += tests/inspect/plain tests/inspect/linked
tests_inspect_plain_SOURCES = $(inspect_subjects)
tests_inspect_plain_CFLAGS = $(inspect_cflags)
tests_inspect_plain_LDFLAGS = $(test_ldflags)
tests_inspect_linked_SOURCES = $(inspect_subjects)
tests_inspect_linked_CFLAGS = $(inspect_cflags) -DLINKED
tests_inspect_linked_LDFLAGS = $(test_ldflags)
tests_inspect_linked_LDADD = libgc.la

if HAVE_CXX
check_PROGRAMS += tests/inspect/shelves
tests_inspect_shelves_SOURCES = tests/inspect/shelves.cc
tests_inspect_shelves_CXXFLAGS = -Wall -Wextra -g -fno-optimize-sibling-calls -pthread
endif

check_LTLIBRARIES += tests/inspect/narrow.la tests/inspect/wide.la
tests_inspect_narrow_la_SOURCES = tests/inspect/plugin.c
tests_inspect_narrow_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere
tests_inspect_wide_la_SOURCES = tests/inspect/plugin.c
tests_inspect_wide_la_CFLAGS = $(AM_CFLAGS) -DFRAME_BYTES=512
tests_inspect_wide_la_LDFLAGS = $(tests_inspect_narrow_la_LDFLAGS)
endif

EXTRA_DIST += tests/inspect/runs tests/inspect/check.sh tests/inspect/timeline.py
