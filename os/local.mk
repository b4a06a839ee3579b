# A header for each service, then the files of this processor, this system and its libc.
collector_sources += \
    os/alone.h os/checkers.h os/cleanups.h os/compiler.h os/filter.h os/memory.h os/modules.h \
    os/process.h os/range.h os/reports.h os/stacks.h os/suspend.h os/symbols.h os/sync.h \
    os/thread.h os/tracking.h os/unwind.h os/generic/filter.h os/generic/space.h \
    os/generic/run_by_run.h \
    os/posix/entry/pthread_redirects.c

if ON_AARCH64
collector_sources += os/aarch64/processor.c
else
collector_sources += os/x86_64/processor.c
endif

if ON_LINUX
collector_sources += \
    os/posix/entry/dlopen_redirect.c os/posix/entry/signal_redirects.c os/posix/lifetime.c \
    os/posix/signals.h os/posix/suspend.c

collector_sources += \
    os/linux/cgroup.c os/linux/cgroup.h os/linux/checkers.c os/linux/inner_stacks.c \
    os/linux/loader.h os/linux/mappings.c os/linux/mappings.h os/linux/memory.c \
    os/linux/modules.c os/linux/process.c os/linux/reserved_signal.h os/linux/signals.c \
    os/linux/sync.c os/linux/syscall.h os/linux/tasks.c os/linux/text_file.c \
    os/linux/text_file.h os/linux/tracking.c

# Call stacks, their names and the files of reports.
collector_sources += \
    os/linux/frame_rule.c os/linux/frame_rule.h os/linux/image.c os/linux/image.h \
    os/linux/reports.c os/linux/symbols.c os/linux/tool.c os/linux/tool.h os/linux/unwind.c

if ON_GLIBC
collector_sources += os/linux/glibc/libc.c
else
collector_sources += os/linux/musl/libc.c
endif
if ON_AARCH64
collector_sources += \
    os/linux/aarch64/machine.h os/linux/aarch64/signal_return.c os/linux/aarch64/valgrind.h
else
collector_sources += \
    os/linux/x86_64/machine.h os/linux/x86_64/signal_return.c os/linux/x86_64/valgrind.h
endif
endif

if ON_WINDOWS
collector_sources += \
    os/generic/inspection.c os/generic/plain_stacks.c \
    os/windows/entry/fiber_redirects.c os/windows/entry/thread_redirects.c \
    os/windows/compiler.h os/windows/detachment.c os/windows/holds.h os/windows/images.h \
    os/windows/locals.c os/windows/locals.h os/windows/memory.c os/windows/mingw_locals.c \
    os/windows/modules.c os/windows/process.c os/windows/reservations.h os/windows/suspend.c \
    os/windows/sync.c os/windows/system.h os/windows/tasks.c os/windows/tasks.h \
    os/windows/tracking.c
endif

# The services that only one way in needs.
if ON_LINUX
gcrun_os_sources = os/launch.h os/linux/launch.c
dotnet_os_sources = os/physical.h os/linux/physical.c
preload_os_sources = \
    os/displaced.h os/lifespan.h os/survey.h os/linux/descriptors.c \
    os/linux/entry/displaced.c os/linux/page_scan.h os/linux/survey.c \
    os/linux/unused_stack.c
if ON_GLIBC
preload_os_sources += os/linux/glibc/lifespan.c
else
preload_os_sources += os/linux/musl/lifespan.c
endif
endif
