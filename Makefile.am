# One makefile for the whole tree. Each part adds to these variables in its own local.mk.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(srcdir)/include -I$(srcdir) $(ATOMIC_OPS_CPPFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra

bin_PROGRAMS =
check_PROGRAMS =
noinst_LTLIBRARIES = libcollector.la
lib_LTLIBRARIES = libgc.la
include_HEADERS =
dist_man_MANS =
EXTRA_PROGRAMS =
EXTRA_DIST = CONTRIBUTING.md LICENSE NEWS.md README.md docs
CLEANFILES =
PHONY_TARGETS =
wrapper_sources =

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = bdw-gc.pc
if ON_LINUX
if BUILD_SHARED
pkgconfig_DATA += gleaner-polls.pc
endif
endif

# Made here and not by configure, which leaves ${prefix} in the directories.
cmakedir = $(libdir)/cmake/BDWgc
nodist_cmake_DATA = BDWgcConfig.cmake
dist_cmake_DATA = cmake/BDWgcConfigVersion.cmake
EXTRA_DIST += cmake/BDWgcConfig.cmake.in
CLEANFILES += BDWgcConfig.cmake
BDWgcConfig.cmake: cmake/BDWgcConfig.cmake.in Makefile
	$(AM_V_GEN)sed -e 's|[@]libdir@|$(libdir)|' -e 's|[@]bindir@|$(bindir)|' \
	    -e 's|[@]includedir@|$(includedir)|' -e 's|[@]STATIC_LIBS@|$(STATIC_LIBS)|' $< >$@

# For all code that goes into one of the libraries.
collector_cppflags = $(AM_CPPFLAGS) -DGC_BUILD -D_GNU_SOURCE $(PORT_CPPFLAGS)
collector_cflags = $(AM_CFLAGS) -fvisibility=hidden -fno-semantic-interposition -fexceptions \
    $(PORT_CFLAGS)
collector_ldflags = -no-undefined $(PORT_LDFLAGS)

libcollector_la_SOURCES = $(collector_sources)
libcollector_la_CPPFLAGS = $(collector_cppflags)
libcollector_la_CFLAGS = $(collector_cflags)

# The version is that of libgc 8.2, whose interface this is.
libgc_la_SOURCES = src/api/host.c
libgc_la_CPPFLAGS = $(collector_cppflags)
libgc_la_CFLAGS = $(collector_cflags)
libgc_la_LIBADD = libcollector.la
libgc_la_LDFLAGS = $(collector_ldflags) -version-info 6:1:5

# The collector's own names must not clash with those of a program that links it statically.
all-local: libgc.stamp
CLEANFILES += libgc.stamp
libgc.stamp: libgc.la
	$(AM_V_GEN)if test -f .libs/libgc.a; then $(hide_own_names); fi && touch $@

if ON_WINDOWS
libgc_la_SOURCES += os/windows/winpthreads.c
libgc_la_LDFLAGS += -export-symbols-regex '^GC_' -lntdll
# They get a prefix. The objects stay apart, so that only a user of pthreads needs that library.
hide_own_names = $(AR) d .libs/libgc.a libgc_la-winpthreads.o && \
    $(NM) --extern-only --defined-only .libs/libgc.a | \
        $(AWK) '$$3 ~ /^[a-z]/ { print $$3, "gleaner_" $$3 }' >.libs/renames && \
    $(OBJCOPY) --redefine-syms=.libs/renames .libs/libgc.a
else
# The library becomes one object, in which only GC_* is global. Its code gets a section of its own,
# by which a call stack tells the collector's frames from the program's.
# GC_dlopen stays apart, since glibc warns of dlopen in any static program that refers to it.
apart = libcollector_la-dlopen_redirect.o
hide_own_names = (cd .libs && $(AR) x libgc.a $(apart) && $(AR) d libgc.a $(apart)) && \
    $(CC) -r -nostdlib -o .libs/gleaner.o -Wl,--whole-archive .libs/libgc.a && \
    $(OBJCOPY) --wildcard --keep-global-symbol='GC_*' --keep-global-symbol='DW.ref.*' \
        --rename-section .text=gleaner_text .libs/gleaner.o && \
    rm .libs/libgc.a && $(AR) crs .libs/libgc.a .libs/gleaner.o .libs/$(apart)
endif

# The folders that are the package's own, unless something else has been put there.
uninstall-hook:
	-cd "$(DESTDIR)$(includedir)" && rmdir gc/parts gc
	-rmdir "$(DESTDIR)$(cmakedir)"

distclean-local:
	rm -rf borrowed ports

include include/local.mk
include src/local.mk
include os/local.mk
include src/api/local.mk
include src/inspect/local.mk
include os/linux/entry/local.mk
if BUILD_SHARED
include src/preload/local.mk
include src/gcrun/local.mk
include src/dotnet/local.mk
endif
include src/cpp/local.mk
include examples/local.mk
include tests/local.mk
include tests/headers/local.mk
include tests/real/local.mk
include bench/local.mk

.PHONY: $(PHONY_TARGETS)
