# A header for each service, then the files of this processor, this system and its libc.
collector_sources += \
    os/compiler.h os/filter.h os/memory.h os/modules.h os/process.h os/range.h os/suspend.h \
    os/sync.h os/thread.h os/tracking.h os/generic/filter.h os/generic/space.h \
    os/posix/entry/pthread_redirects.c

if ON_AARCH64
collector_sources += os/aarch64/processor.c
else
collector_sources += os/x86_64/processor.c
endif

if ON_LINUX
collector_sources += \
    os/posix/signals.h os/posix/suspend.c os/posix/lifetime.c \
    os/linux/cgroup.c os/linux/cgroup.h os/linux/loader.h os/linux/mappings.c os/linux/mappings.h \
    os/linux/memory.c os/linux/modules.c os/linux/process.c os/linux/reserved_signal.h \
    os/linux/signals.c os/linux/sync.c os/linux/syscall.h os/linux/text_file.c \
    os/linux/text_file.h os/linux/tasks.c os/linux/tracking.c
if ON_GLIBC
collector_sources += os/linux/glibc/libc.c
else
collector_sources += os/linux/musl/libc.c
endif
if ON_AARCH64
collector_sources += os/linux/aarch64/machine.h os/linux/aarch64/signal_return.c
else
collector_sources += os/linux/x86_64/machine.h os/linux/x86_64/signal_return.c
endif
endif

if ON_WINDOWS
collector_sources += \
    os/windows/compiler.h os/windows/detachment.c os/windows/entry/thread_redirects.c \
    os/windows/images.h os/windows/locals.c os/windows/memory.c os/windows/modules.c \
    os/windows/process.c os/windows/reservations.h os/windows/suspend.c os/windows/sync.c \
    os/windows/system.h os/windows/tasks.c os/windows/tasks.h os/windows/tracking.c
endif
