# The leak report, the heap profile, retention paths and the timeline.
collector_sources += \
    src/inspect/inspect.c src/inspect/inspect.h src/inspect/leaks.c src/inspect/leaks.h \
    src/inspect/names.c src/inspect/names.h src/inspect/output.c src/inspect/output.h \
    src/inspect/profile.c src/inspect/profile.h src/inspect/records.c src/inspect/records.h \
    src/inspect/retention.c src/inspect/retention.h src/inspect/sites.c src/inspect/sites.h \
    src/inspect/timeline.c src/inspect/timeline.h
