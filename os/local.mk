# A header for each service, then the files of this system, its libc and its processor.
collector_sources += \
    os/filter.h os/generic/filter.h os/memory.h os/modules.h os/process.h os/range.h \
    os/suspend.h os/sync.h os/thread.h os/tracking.h

collector_sources += os/x86_64/processor.c

if ON_LINUX
collector_sources += \
    os/posix/entry/pthread_redirects.c os/posix/signals.h \
    os/posix/suspend.c os/posix/lifetime.c \
    os/linux/cgroup.c os/linux/cgroup.h os/linux/mappings.c os/linux/mappings.h \
    os/linux/memory.c os/linux/modules.c os/linux/process.c os/linux/reserved_signal.h \
    os/linux/signals.c os/linux/sync.c os/linux/syscall.h os/linux/text_file.c \
    os/linux/text_file.h os/linux/tasks.c os/linux/tracking.c \
    os/linux/glibc/libc.c os/linux/x86_64/machine.h os/linux/x86_64/signal_return.c
endif
