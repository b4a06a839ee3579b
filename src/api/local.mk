# The libgc interface.
collector_sources += \
    src/api/allocation.c src/api/blocking.c src/api/client_kinds.c src/api/collection.c \
    src/api/debugging.c src/api/disclaim.c src/api/entry.h src/api/errands.c src/api/errands.h \
    src/api/finalization.c src/api/marks.c src/api/options.c src/api/pointer_checks.c \
    src/api/printing.c src/api/root_set.c src/api/statistics.c src/api/threads.c \
    src/api/toggle_references.c src/api/typed.c src/api/walk.c
