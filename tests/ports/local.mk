# tests/ports/check.sh explains. For example: make check-ports QUICK=1 PORTS='musl clang'
PORTS = windows aarch64 musl
PHONY_TARGETS += check-ports
check-ports: bench/workloads$(EXEEXT)
	+$(AM_V_at)QUICK='$(QUICK)' $(srcdir)/tests/ports/check.sh $(PORTS)

if ON_WINDOWS
check_PROGRAMS += tests/ports/on-windows
tests_ports_on_windows_SOURCES = $(test_cases) tests/ports/windows.c
tests_ports_on_windows_LDFLAGS = $(test_ldflags)
tests_ports_on_windows_LDADD = libgc.la

check_LTLIBRARIES += tests/ports/library.la
tests_ports_library_la_SOURCES = tests/ports/windows_library.c
tests_ports_library_la_LDFLAGS = -module -shared -avoid-version -no-undefined -rpath /nowhere
endif

if ON_AARCH64
check_PROGRAMS += tests/ports/on-aarch64
tests_ports_on_aarch64_SOURCES = $(test_cases) tests/ports/aarch64.c
tests_ports_on_aarch64_LDFLAGS = $(test_ldflags)
tests_ports_on_aarch64_LDADD = libgc.la
endif

if TEST_STATIC
check_PROGRAMS += tests/ports/static
tests_ports_static_SOURCES = $(test_cases) tests/linked/roots.c tests/linked/strangers.c \
	tests/linked/threads.c
tests_ports_static_CPPFLAGS = $(AM_CPPFLAGS) -DGC_NOT_DLL
tests_ports_static_LDFLAGS = $(test_ldflags) -all-static
tests_ports_static_LDADD = libgc.la
tests_ports_static_DEPENDENCIES = libgc.stamp
endif

EXTRA_DIST += tests/ports/runs tests/ports/check.sh tests/ports/package.sh tests/ports/user.c \
	tests/ports/musl.h
