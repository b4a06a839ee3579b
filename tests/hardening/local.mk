# Long runs, failing system calls, fuzzing and great sizes. `make check` runs a little of each.
if ON_LINUX
hardening_workload = $(test_support) tests/hardening/workload.c tests/hardening/workload.h
hardening_usage = tests/hardening/usage.c tests/hardening/usage.h

check_LTLIBRARIES += tests/hardening/shelf.la
tests_hardening_shelf_la_SOURCES = tests/hardening/shelf.c
tests_hardening_shelf_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere

check_PROGRAMS += tests/hardening/soak
tests_hardening_soak_SOURCES = $(hardening_workload) $(hardening_usage) tests/hardening/soak.c
tests_hardening_soak_LDFLAGS = $(test_ldflags)
tests_hardening_soak_LDADD = libgc.la -ldl

# All the modes together use SOAK_PERCENT of one processor.
SOAK_SECONDS = 3600
SOAK_PERCENT = 25
PHONY_TARGETS += soak
soak: tests/hardening/soak tests/hardening/shelf.la libgc-preload.la
	$(srcdir)/tests/hardening/soak.sh $(SOAK_SECONDS) $(SOAK_PERCENT)
endif

EXTRA_DIST += tests/hardening/soak.sh
