# The suites reach inside the collector, so they link its objects and not the library.
if HAVE_CHECK
if ON_LINUX
check_PROGRAMS += tests/unit/unit
tests_unit_unit_SOURCES = src/api/host.c tests/unit/main.c tests/unit/unit.h \
	tests/unit/heap_support.h tests/unit/scratch.c tests/unit/scratch.h \
	tests/unit/bits.c tests/unit/store.c tests/unit/table.c tests/unit/settings.c \
	tests/unit/size_classes.c tests/unit/blocks.c tests/unit/spans.c tests/unit/sweep.c \
	tests/unit/cache.c tests/unit/state.c tests/unit/ledger.c tests/unit/pacer.c \
	tests/unit/filters.c tests/unit/text_file.c tests/unit/mappings.c tests/unit/cgroup.c
tests_unit_unit_CPPFLAGS = $(collector_cppflags)
tests_unit_unit_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_unit_unit_LDFLAGS = $(test_ldflags)
tests_unit_unit_LDADD = libcollector.la $(CHECK_LIBS)
endif
endif

EXTRA_DIST += tests/unit/runs
