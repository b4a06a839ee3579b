check_PROGRAMS += tests/linked/portable
tests_linked_portable_SOURCES = $(test_cases) \
	tests/linked/allocation.c tests/linked/control.c tests/linked/debug.c \
	tests/linked/disclaim.c tests/linked/exhaustion.c tests/linked/finalizers.c \
	tests/linked/hooks.c tests/linked/kinds.c tests/linked/links.c tests/linked/misuse.c \
	tests/linked/registers.c tests/linked/reports.c tests/linked/roots.c \
	tests/linked/scale.c tests/linked/settings.c tests/linked/stores.c \
	tests/linked/strangers.c tests/linked/threads.c tests/linked/typed.c
tests_linked_portable_LDFLAGS = $(test_ldflags)
tests_linked_portable_LDADD = libgc.la

if ON_LINUX
check_PROGRAMS += tests/linked/on-linux
tests_linked_on_linux_SOURCES = $(test_cases) \
	tests/linked/linux/fork.c tests/linked/linux/guest.c tests/linked/linux/libraries.c \
	tests/linked/linux/memory.c tests/linked/linux/process.c tests/linked/linux/process.h \
	tests/linked/linux/signals.c tests/linked/linux/sparse.c tests/linked/linux/stacks.c \
	tests/linked/linux/tracking.c
tests_linked_on_linux_LDFLAGS = $(test_ldflags)
tests_linked_on_linux_LDADD = libgc.la -ldl

# Without -rpath, libtool would make only an archive.
check_LTLIBRARIES += tests/linked/plugin.la
tests_linked_plugin_la_SOURCES = tests/linked/linux/plugin.c
tests_linked_plugin_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere
endif

EXTRA_DIST += tests/linked/runs tests/linked/output.sh tests/linked/tools.sh
