#include "os/linux/entry/channels.h"

#include "os/linux/syscall.h"
#include "os/linux/text_file.h"
#include "os/thread.h"

#include <mqueue.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/msg.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

/* A descriptor writes to one channel and reads from another, which is 0 if it has no name. */
struct ends {
    channel_id written, read;
};

static size_t socket_option(int descriptor, int option)
{
    int value = 0;
    socklen_t length = sizeof value;
    SYSCALL(SYS_getsockopt, descriptor, SOL_SOCKET, option, &value, &length);
    return (size_t)value;
}

/* The port lies in the same place for both versions of IP. */
static uint64_t port_from(long call, int descriptor)
{
    struct sockaddr_in6 address = {0};
    socklen_t length = sizeof address;
    SYSCALL(call, descriptor, &address, &length);
    return address.sin6_port;
}

static struct ends ends_of(int descriptor)
{
    struct stat status = {0};
    SYSCALL(SYS_fstat, descriptor, &status);
    if (S_ISFIFO(status.st_mode)) {
        channel_id pipe = channel_named(CHANNEL_PIPE, status.st_ino);
        return (struct ends){pipe, pipe};
    }
    if (!S_ISSOCK(status.st_mode))
        return (struct ends){0};
    if (socket_option(descriptor, SO_DOMAIN) == AF_UNIX)
        return (struct ends){channel_named(CHANNEL_LOCAL_SOCKET, status.st_ino), 0};
    if (socket_option(descriptor, SO_TYPE) != SOCK_STREAM)
        return (struct ends){channel_named(CHANNEL_DATAGRAMS, status.st_ino), 0};
    uint64_t own = port_from(SYS_getsockname, descriptor);
    uint64_t peer = port_from(SYS_getpeername, descriptor);
    return (struct ends){channel_named(CHANNEL_CONNECTION, own << 16 | peer),
                         channel_named(CHANNEL_CONNECTION, peer << 16 | own)};
}

channel_id channel_written_by(int descriptor)
{
    return ends_of(descriptor).written;
}

/* The gauge of the channel, or the vacant one where it belongs. */
static struct gauge *place_of(const struct survey *survey, channel_id channel)
{
    for (size_t index = channel * UINT64_C(0x9e3779b97f4a7c15) >> 32;; index++) {
        struct gauge *gauge = &survey->gauges[index & (survey->capacity - 1)];
        if (gauge->channel == channel || gauge->channel == NO_CHANNEL)
            return gauge;
    }
}

struct gauge *survey_gauge(struct survey *survey, channel_id channel)
{
    struct gauge *gauge = place_of(survey, channel);
    gauge->channel = channel;
    return gauge;
}

/* Every descriptor is asked, since a channel's reader is unknown and its writer may be closed. */
struct census {
    struct survey *survey;
    size_t most_unread[CHANNEL_DATAGRAMS + 1]; /* in a socket that cannot name its writer */
};

static size_t queue_length(int descriptor, unsigned long request)
{
    int bytes = 0;
    SYSCALL(SYS_ioctl, descriptor, request, &bytes);
    return (size_t)bytes;
}

static void count_descriptor(uint32_t number, void *context)
{
    struct census *census = context;
    const int descriptor = (int)number;
    const struct ends ends = ends_of(descriptor);
    const enum channel_kind kind = channel_kind(ends.written);
    census->survey->descriptors_seen++;
    if (kind == NO_CHANNEL)
        return;

    struct gauge *written = place_of(census->survey, ends.written);
    if (kind != CHANNEL_PIPE && written->channel != NO_CHANNEL) {
        written->bytes += queue_length(descriptor, TIOCOUTQ);
        written->has_writer = true;
    }
    size_t unread = queue_length(descriptor, FIONREAD);
    if (ends.read == NO_CHANNEL) {
        /* Of datagrams, only the first was counted. */
        if (unread > 0 && socket_option(descriptor, SO_TYPE) == SOCK_DGRAM)
            unread = socket_option(descriptor, SO_RCVBUF);
        census->most_unread[kind] = max_size(census->most_unread[kind], unread);
        return;
    }
    struct gauge *read = place_of(census->survey, ends.read);
    if (read->channel != NO_CHANNEL)
        read->bytes = kind == CHANNEL_PIPE ? unread : read->bytes + unread;
}

static void take_census(struct census *census)
{
    if (directory_each_number("/proc/thread-self/fd", count_descriptor, census))
        return;
    struct rlimit limit = {0};
    SYSCALL(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    for (uint32_t number = 0; number < min_size(limit.rlim_cur, 1 << 20); number++)
        count_descriptor(number, census);
}

static bool add_pending_in_line(const char *line, void *pending)
{
    const size_t label = strlen("SigPnd:");
    if (strncmp(line, "SigPnd:", label) != 0 && strncmp(line, "ShdPnd:", label) != 0)
        return true;
    uint64_t set = UINT64_MAX;
    line += label;
    text_take_number(&line, 16, &set);
    *(uint64_t *)pending |= set;
    return true;
}

static void add_pending_of_thread(uint32_t id, void *pending)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/self/task/%u/status", id);
    if (!text_file_each_line(path, add_pending_in_line, pending))
        *(uint64_t *)pending = UINT64_MAX;
}

static uint64_t pending_signals(void)
{
    uint64_t pending = 0;
    if (os_thread_each(add_pending_of_thread, &pending))
        return pending;
    /* This misses those of other threads, and needs every signal to be blocked. */
    SYSCALL(SYS_rt_sigpending, &pending, sizeof pending);
    return pending;
}

static bool queue_has_messages(channel_id channel)
{
    struct mq_attr posix = {0};
    struct msqid_ds system_v = {0};
    if (channel_kind(channel) == CHANNEL_POSIX_QUEUE)
        SYSCALL(SYS_mq_getsetattr, (int)channel, NULL, &posix);
    else if (SYSCALL(SYS_msgctl, (int)channel, IPC_STAT, &system_v) == -EACCES)
        return true;
    return posix.mq_curmsgs > 0 || system_v.msg_qnum > 0;
}

void survey_measure(struct survey *survey)
{
    struct gauge *const end = survey->gauges + survey->capacity;
    bool has_descriptors = false, has_signals = false;
    for (const struct gauge *gauge = survey->gauges; gauge < end; gauge++) {
        enum channel_kind kind = channel_kind(gauge->channel);
        has_descriptors |= kind != NO_CHANNEL && kind <= CHANNEL_DATAGRAMS;
        has_signals |= kind == CHANNEL_SIGNALS || gauge->released;
    }
    struct census census = {.survey = survey};
    if (has_descriptors)
        take_census(&census);
    if (has_signals)
        survey->pending_signals = pending_signals();

    for (struct gauge *gauge = survey->gauges; gauge < end; gauge++) {
        enum channel_kind kind = channel_kind(gauge->channel);
        /* A local socket is charged for what it has written until that is read. */
        if (kind == CHANNEL_DATAGRAMS || (kind == CHANNEL_LOCAL_SOCKET && !gauge->has_writer))
            gauge->bytes += census.most_unread[kind];
        else if (kind == CHANNEL_POSIX_QUEUE || kind == CHANNEL_SYSTEM_V_QUEUE)
            gauge->bytes = queue_has_messages(gauge->channel) ? SIZE_MAX : 0;
    }
}
