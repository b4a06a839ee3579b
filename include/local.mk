# The public headers. They install without the leading include/.
include_HEADERS += include/gc.h include/gc_cpp.h

gcincludedir = $(includedir)/gc
gcinclude_HEADERS = \
    include/gc/gc.h \
    include/gc/gc_allocator.h \
    include/gc/gc_config_macros.h \
    include/gc/gc_coop.h \
    include/gc/gc_cpp.h \
    include/gc/gc_disclaim.h \
    include/gc/gc_gcj.h \
    include/gc/gc_inline.h \
    include/gc/gc_inspect.h \
    include/gc/gc_mark.h \
    include/gc/gc_pthread_redirects.h \
    include/gc/gc_tiny_fl.h \
    include/gc/gc_typed.h \
    include/gc/gc_version.h \
    include/gc/gc_win32_redirects.h \
    include/gc/javaxfc.h \
    include/gc/leak_detector.h

gcpartsdir = $(gcincludedir)/parts
gcparts_HEADERS = \
    include/gc/parts/allocation.h \
    include/gc/parts/collection.h \
    include/gc/parts/debugging.h \
    include/gc/parts/errors.h \
    include/gc/parts/finalization.h \
    include/gc/parts/global_new.h \
    include/gc/parts/macros.h \
    include/gc/parts/roots.h \
    include/gc/parts/startup.h \
    include/gc/parts/statistics.h \
    include/gc/parts/threads.h \
    include/gc/parts/tuning.h \
    include/gc/parts/types.h \
    include/gc/parts/variables.h
