# The leak report, the heap profile, retention paths and the timeline.
gcinclude_HEADERS += include/gc/gc_inspect.h

collector_sources += \
    src/inspect/inspect.c src/inspect/inspect.h src/inspect/leaks.c src/inspect/leaks.h \
    src/inspect/names.c src/inspect/names.h src/inspect/output.c src/inspect/output.h \
    src/inspect/profile.c src/inspect/profile.h src/inspect/records.c src/inspect/records.h \
    src/inspect/retention.c src/inspect/retention.h src/inspect/sites.c src/inspect/sites.h \
    src/inspect/timeline.c src/inspect/timeline.h os/reports.h os/symbols.h os/unwind.h

if ON_LINUX
collector_sources += \
    os/linux/frame_rule.c os/linux/frame_rule.h os/linux/image.c os/linux/image.h \
    os/linux/reports.c os/linux/symbols.c os/linux/tool.c os/linux/tool.h os/linux/unwind.c
else
collector_sources += os/generic/inspection.c
endif
