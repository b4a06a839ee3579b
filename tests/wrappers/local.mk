if ON_GLIBC
check_PROGRAMS += tests/wrappers/wrapped
tests_wrappers_wrapped_SOURCES = $(test_cases) \
	tests/wrappers/calls.c tests/wrappers/collecting.c tests/wrappers/handlers.c \
	tests/wrappers/kernel.c tests/wrappers/threads.c tests/wrappers/wrappers.h
tests_wrappers_wrapped_CPPFLAGS = $(AM_CPPFLAGS) -DGC_NO_THREAD_REDIRECTS
tests_wrappers_wrapped_LDFLAGS = $(test_ldflags)
tests_wrappers_wrapped_LDADD = libgc-preload.la
endif

EXTRA_DIST += tests/wrappers/runs tests/wrappers/polls.sh tests/wrappers/polled.c
