if ON_LINUX
test_leaking = $(test_cases) tests/preload/leaking.c tests/preload/leaking.h
test_leaking_cppflags = $(AM_CPPFLAGS) -DGC_NO_THREAD_REDIRECTS

check_PROGRAMS += tests/preload/preloaded
tests_preload_preloaded_SOURCES = $(test_leaking) tests/linked/linux/process.c \
	tests/preload/blindness.c tests/preload/family.c tests/preload/modes.c \
	tests/preload/places.c tests/preload/pointers.c tests/preload/regions.c \
	tests/preload/retention.c tests/preload/stacks.c
tests_preload_preloaded_CPPFLAGS = $(test_leaking_cppflags)
tests_preload_preloaded_LDFLAGS = $(test_ldflags)
tests_preload_preloaded_LDADD = libgc-preload.la

check_PROGRAMS += tests/preload/client
tests_preload_client_SOURCES = $(test_leaking) tests/preload/client.c
tests_preload_client_CPPFLAGS = $(test_leaking_cppflags)
tests_preload_client_LDFLAGS = $(test_ldflags)
tests_preload_client_LDADD = libgc.la

if HAVE_CXX
check_PROGRAMS += tests/preload/operators
tests_preload_operators_SOURCES = tests/preload/operators.cc
tests_preload_operators_CXXFLAGS = -std=c++17 -Wall -Wextra
endif
endif

EXTRA_DIST += tests/preload/runs tests/preload/gcrun.sh
