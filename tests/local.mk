# `make check` builds the test programs and hands them to tests/run, which explains the lists.
# For example: make check RUN_FLAGS='--slow finalizers' EMULATOR=qemu-aarch64

check_LTLIBRARIES =
EXTRA_DIST += tests/run tests/package/CMakeLists.txt tests/package/nodes.cc

# What a whole-program test adds to its _SOURCES, and uses as its _LDFLAGS.
test_support = tests/support/test.c tests/support/test.h tests/support/system.c \
	tests/support/system.h
test_cases = $(test_support) tests/support/cases.c tests/support/cases.h \
	tests/support/watch.c tests/support/watch.h
test_ldflags = -no-install -pthread

include tests/model/local.mk
include tests/linked/local.mk
include tests/preload/local.mk
include tests/wrappers/local.mk
include tests/suspend/local.mk
include tests/inspect/local.mk
include tests/ports/local.mk
include tests/dotnet/local.mk
include tests/unit/local.mk
include tests/hardening/local.mk

check-local:
	$(AM_V_at)CC='$(CC)' $(srcdir)/tests/run --suffix '$(EXEEXT)' --emulator '$(EMULATOR)' $(RUN_FLAGS)
