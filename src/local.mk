# The collector, from the bottom layer up. libcollector.la lacks only a host (src/base/host.h).
collector_sources = \
    src/base/basics.h src/base/bits.h src/base/client.c src/base/client.h src/base/host.h \
    src/base/log.c src/base/log.h src/base/mutex.c src/base/mutex.h src/base/settings.c \
    src/base/settings.h src/base/store.c src/base/store.h src/base/table.c src/base/table.h \
    src/base/zone.c src/base/zone.h src/base/managed.h src/base/phases.c src/base/phases.h \
    src/base/wipe.h

collector_sources += \
    src/heap/blocks.c src/heap/blocks.h src/heap/cache.c src/heap/cache.h src/heap/check.c \
    src/heap/check.h src/heap/heap.h src/heap/kinds.c src/heap/kinds.h src/heap/label.c \
    src/heap/label.h src/heap/hollows.c src/heap/hollows.h src/heap/object.c src/heap/object.h \
    src/heap/protection.c src/heap/protection.h src/heap/size_classes.c src/heap/size_classes.h \
    src/heap/spans.c src/heap/spans.h src/heap/supply.c src/heap/supply.h src/heap/sweep.c \
    src/heap/sweep.h src/heap/thinning.c src/heap/thinning.h

collector_sources += \
    src/thread/heap_lock.c src/thread/heap_lock.h src/thread/safepoint.c src/thread/safepoint.h \
    src/thread/state.c src/thread/state.h src/thread/thread.c src/thread/thread.h \
    src/thread/summons.c src/thread/summons.h src/thread/watchdog.c src/thread/watchdog.h \
    src/thread/world.c src/thread/world.h

collector_sources += \
    src/mark/large_roots.c src/mark/large_roots.h src/mark/marker.c src/mark/marker.h \
    src/mark/neighbours.c src/mark/neighbours.h src/mark/pool.c src/mark/pool.h \
    src/mark/rescan.c src/mark/rescan.h src/mark/roots.c src/mark/roots.h src/mark/scanner.c \
    src/mark/scanner.h src/mark/stacks.c src/mark/stacks.h src/mark/task.h src/mark/team.c \
    src/mark/team.h src/mark/verify.c src/mark/verify.h

collector_sources += \
    src/collect/collector.c src/collect/collector.h src/collect/cycle.c src/collect/cycle.h \
    src/collect/finalizers.c src/collect/finalizers.h src/collect/ledger.c src/collect/ledger.h \
    src/collect/links.c src/collect/links.h src/collect/pacer.c src/collect/pacer.h \
    src/collect/pause.c src/collect/pause.h src/collect/startup.c src/collect/startup.h \
    src/collect/upkeep.c src/collect/upkeep.h src/collect/limits.c src/collect/limits.h \
    src/collect/planning.c src/collect/planning.h src/collect/finalizer_queue.c \
    src/collect/finalizer_queue.h

collector_sources += src/alloc/allocate.c src/alloc/allocate.h src/alloc/free.c src/alloc/free.h
