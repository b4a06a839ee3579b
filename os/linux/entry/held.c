/* The holdings are a log, oldest first, in an ordinary mapping, which makes them roots. The heap
 * lock and the store are not for signal handlers, so the log has a lock of its own, and whoever has
 * that lock takes no signal and reaches no poll. No trace ever sees the log change.
 *
 * It is pruned before each pause, and whenever it has doubled. A holding goes when two prunings in
 * a row find it gone, since the kernel may have been just about to copy it out at the first. */
#include "os/linux/entry/held.h"

#include "os/linux/syscall.h"
#include "os/process.h"
#include "src/collect/pause.h"
#include "src/mark/marker.h"
#include "src/preload/process_roots.h"
#include "src/thread/heap_lock.h"

#include <string.h>
#include <sys/mman.h>

enum { LEAST_BETWEEN_PRUNINGS = 1024 };

static struct {
    struct mutex mutex;
    struct holding *items;
    size_t count, capacity;
    size_t next_pruning;
} record = {.next_pruning = LEAST_BETWEEN_PRUNINGS};

AO_t held_total;

static void *map(size_t bytes)
{
    long address =
        SYSCALL(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return address < 0 ? NULL : (void *)address;
}

/* Another thread may fork at any moment, so the old memory goes last. */
static bool resize(size_t capacity)
{
    struct holding *old = record.items, *items = map(capacity * sizeof *items);
    if (items == NULL)
        return false;
    const size_t old_bytes = record.capacity * sizeof *items;
    if (old != NULL)
        memcpy(items, old, record.count * sizeof *items);
    record.capacity = min_size(record.capacity, capacity);
    AO_store_release((AO_t *)&record.items, (AO_t)items);
    AO_store_release(&record.capacity, capacity);
    SYSCALL(SYS_munmap, old, old_bytes);
    return true;
}

static bool is_release(const struct holding *holding)
{
    return holding->pointer == 0;
}

/* Adds a gauge for each channel. Whatever came before a release is left only in a signal. */
static void list_channels(struct survey *survey)
{
    for (size_t i = record.count; i-- > 0;) {
        struct holding *holding = &record.items[i];
        struct gauge *gauge = survey_gauge(survey, holding->channel);
        if (is_release(holding))
            gauge->released = true;
        else if (gauge->released)
            holding->channel = channel_named(CHANNEL_SIGNALS, 0);
    }
}

/* Ask from the newest on: each accounts for some of its channel's bytes, until none is left. */
static bool may_be_held(struct survey *survey, const struct holding *holding)
{
    enum channel_kind kind = channel_kind(holding->channel);
    if (kind == CHANNEL_SIGNALS)
        return holding->signal != 0 && (survey->pending_signals >> (holding->signal - 1) & 1) != 0;
    if (kind > CHANNEL_SIGNALS)
        return true;
    struct gauge *gauge = survey_gauge(survey, holding->channel);
    if (gauge->bytes == 0)
        return false;
    /* One socket may send datagrams to many. */
    if (holding->in_order && kind != CHANNEL_DATAGRAMS)
        gauge->bytes = excess_over(gauge->bytes, POINTER_BYTES);
    return true;
}

/* Returns how many may still be held. */
static size_t strike_out_gone(struct survey *survey)
{
    size_t held = 0;
    for (size_t i = record.count; i-- > 0;) {
        struct holding *holding = &record.items[i];
        bool is_gone = is_release(holding) || !may_be_held(survey, holding);
        if (is_release(holding) || (is_gone && holding->seen_gone))
            holding->channel = NO_CHANNEL;
        holding->seen_gone = is_gone;
        held += !is_gone;
    }
    return held;
}

static void close_gaps(void)
{
    size_t kept = 0, count = record.count;
    for (size_t i = 0; i < count; i++)
        if (record.items[i].channel != NO_CHANNEL)
            record.items[kept++] = record.items[i];
    AO_store_release(&record.count, kept);
    memset(record.items + kept, 0, (count - kept) * sizeof *record.items);
}

static void prune(void)
{
    struct survey survey = {.capacity = 128};
    while (survey.capacity < 2 * record.count)
        survey.capacity *= 2;
    const size_t survey_bytes = survey.capacity * sizeof *survey.gauges;
    size_t held = record.count;
    if ((survey.gauges = map(survey_bytes)) != NULL) {
        list_channels(&survey);
        survey_measure(&survey);
        held = strike_out_gone(&survey);
        close_gaps();
        SYSCALL(SYS_munmap, survey.gauges, survey_bytes);
    }
    /* The next pruning is paid for by as many additions as it will take steps. */
    record.next_pruning = record.count + LEAST_BETWEEN_PRUNINGS + held + survey.descriptors_seen;
    if (record.capacity > 4 * record.next_pruning)
        resize(record.next_pruning);
}

void held_open(struct held_access *access)
{
    interlude_begin(&access->interlude);
    access->signal_mask = os_signals_defer();
    mutex_lock(&record.mutex);
}

void held_add(struct holding holding)
{
    if (record.count == record.capacity && !resize(2 * record.capacity + LEAST_BETWEEN_PRUNINGS))
        return;
    if (holding.signal != 0)
        process_roots_mind_signal_frames();
    record.items[record.count] = holding;
    AO_store_release(&record.count, record.count + 1);
    AO_store_release(&held_total, held_total + 1);
}

void held_close(const struct held_access *access)
{
    if (record.count >= record.next_pruning)
        prune();
    mutex_unlock(&record.mutex);
    os_signals_restore(access->signal_mask);
    interlude_end(&access->interlude);
}

static void add_one(struct holding holding)
{
    struct held_access access;
    held_open(&access);
    held_add(holding);
    held_close(&access);
}

void held_add_value(channel_id channel, int signal, const void *value)
{
    const uintptr_t untagged = (uintptr_t)value & marking_sieve().address_mask;
    if (heap_holds(untagged))
        add_one((struct holding){.pointer = untagged,
                                 .channel = channel,
                                 .signal = signal > 0 && signal < NSIG ? (uint8_t)signal : 0});
}

void held_release(channel_id channel)
{
    if (AO_load_acquire(&record.count) > 0)
        add_one((struct holding){.channel = channel});
}

static void prune_before_stop(void)
{
    if (AO_load_acquire(&record.count) == 0)
        return;
    struct held_access access;
    held_open(&access);
    record.next_pruning = 0;
    held_close(&access);
}

static void unlock_in_child(void)
{
    record.mutex.word = MUTEX_OPEN;
}

__attribute__((constructor)) static void start_holding(void)
{
    static struct pause_observer observer = {.before_stop = prune_before_stop};
    heap_lock();
    pause_add_observer(&observer);
    heap_unlock();
    os_around_fork(NULL, NULL, unlock_in_child);
}
