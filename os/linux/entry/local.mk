# The wrappers of libc's functions, which go into libgc-preload.
wrapper_sources += \
    os/linux/entry/bracket.c os/linux/entry/bracket.h os/linux/entry/by_number.c \
    os/linux/entry/channels.c os/linux/entry/channels.h os/linux/entry/children.c \
    os/linux/entry/children.h os/linux/entry/handlers.c os/linux/entry/held.c \
    os/linux/entry/held.h os/linux/entry/next.c os/linux/entry/next.h os/linux/entry/notices.c \
    os/linux/entry/polls.c os/linux/entry/sends.c os/linux/entry/sends.h \
    os/linux/entry/spawning.c os/linux/entry/streams.c os/linux/entry/unwinding.c \
    os/linux/entry/waits.c

wrapper_ldflags = $(wrapper_ldflags_$(host_cpu))
wrapper_ldflags_x86_64 = -Wl,--version-script=$(srcdir)/os/linux/entry/x86_64.map
EXTRA_DIST += os/linux/entry/x86_64.map
