# The collector as the process's malloc.
if ON_LINUX
lib_LTLIBRARIES += libgc-preload.la
libgc_preload_la_SOURCES = \
    src/preload/malloc.c src/preload/preload_host.c src/preload/process_roots.c \
    src/preload/process_roots.h src/preload/quarantine.c src/preload/quarantine.h \
    src/preload/scrubbing.c src/preload/scrubbing.h src/preload/modes.h src/preload/summary.c \
    $(preload_os_sources) $(wrapper_sources)
libgc_preload_la_CPPFLAGS = $(collector_cppflags)
# Or the compiler may turn calloc's own malloc and memset into a call of calloc.
libgc_preload_la_CFLAGS = $(collector_cflags) -fno-builtin-malloc
libgc_preload_la_LIBADD = libcollector.la
libgc_preload_la_LDFLAGS = $(collector_ldflags) -avoid-version -shared $(wrapper_ldflags)
endif
