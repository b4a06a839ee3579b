# The libgc interface.
collector_sources += \
    src/api/allocation.c src/api/blocking.c src/api/collection.c src/api/entry.h \
    src/api/finalization.c src/api/options.c src/api/root_set.c src/api/statistics.c \
    src/api/threads.c
