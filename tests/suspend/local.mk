suspend_support = $(test_cases) tests/suspend/worker.c tests/suspend/worker.h

check_PROGRAMS += tests/suspend/portable
tests_suspend_portable_SOURCES = $(suspend_support) tests/suspend/mistakes.c tests/suspend/modes.c \
	tests/suspend/polls.c tests/suspend/regions.c tests/suspend/walks.c
tests_suspend_portable_LDFLAGS = $(test_ldflags)
tests_suspend_portable_LDADD = libgc.la

if ON_LINUX
check_PROGRAMS += tests/suspend/on-linux
tests_suspend_on_linux_SOURCES = $(suspend_support) tests/linked/linux/process.c \
	tests/suspend/linux/quiet.c tests/suspend/linux/races.c tests/suspend/linux/watchdog.c
tests_suspend_on_linux_LDFLAGS = $(test_ldflags)
tests_suspend_on_linux_LDADD = libgc.la -ldl

if HAVE_CXX
check_PROGRAMS += tests/suspend/guard
tests_suspend_guard_SOURCES = tests/suspend/guard.cc
tests_suspend_guard_LDFLAGS = $(test_ldflags)
tests_suspend_guard_LDADD = libgc.la
endif
endif

# `make check-model` has spin explore the protocol, with the table that the library uses.
EXTRA_PROGRAMS += tests/suspend/print-table
tests_suspend_print_table_SOURCES = tests/suspend/print_table.c src/thread/state.c
tests_suspend_print_table_CPPFLAGS = $(collector_cppflags)
CLEANFILES += tests/suspend/print-table$(EXEEXT)
PHONY_TARGETS += check-model

check-model: tests/suspend/print-table$(EXEEXT)
	$(AM_V_at)CC='$(CC)' $(srcdir)/tests/suspend/check-model.sh $<

EXTRA_DIST += tests/suspend/runs tests/suspend/protocol.pml tests/suspend/check-model.sh
