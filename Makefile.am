ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(srcdir)/include -I$(srcdir)
AM_CFLAGS = -std=gnu11 -Wall -Wextra

bin_PROGRAMS =
check_PROGRAMS =
lib_LTLIBRARIES =
include_HEADERS =
nobase_include_HEADERS =
dist_man_MANS =
EXTRA_PROGRAMS =
EXTRA_DIST = LICENSE
CLEANFILES =
PHONY_TARGETS =

include include/local.mk
include src/cpp/local.mk
include examples/local.mk
include tests/local.mk
include tests/real/local.mk
include bench/local.mk

.PHONY: $(PHONY_TARGETS)
