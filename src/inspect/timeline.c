#include "src/inspect/timeline.h"

#include "os/process.h"
#include "os/symbols.h"
#include "src/base/phases.h"
#include "src/collect/cycle.h"
#include "src/heap/blocks.h"
#include "src/inspect/output.h"
#include "src/thread/heap_lock.h"

#include <stdio.h>

#define BETWEEN_WRITES (50 * MILLISECOND)
#define TOO_SHORT_TO_SHOW (5 * MICROSECOND)
#define LEAST_GROWTH_SHOWN (2 * MIB)

/* A time in nanoseconds, as microseconds. */
#define TIME_FORMAT "%zu.%03zu"
#define TIME_PARTS(time) (size_t)((time) / 1000), (size_t)((time) % 1000)

/* Cycles pass from thread to thread, so they have a track of their own. No thread has this id. */
enum { CYCLES_TRACK = INT32_MAX };

/* Whoever takes the lock either has the heap lock or is a busy helper, so it is never held by a
 * stopped thread, nor across a fork. */
static struct {
    struct mutex lock;
    struct output *output; /* NULL when off */
    uint32_t process;
    uint64_t origin;
    uint64_t written_at;
    size_t shown_use; /* the heap lock guards this one */
} timeline;

/* The thread's id, once the file has its name. */
static OS_THREAD_LOCAL uint32_t own_track;
#define own_track OS_OWN(uint32_t, own_track)

/* How many bytes the character takes, or 0 if it is not valid UTF-8. */
static size_t character_bytes(const uint8_t *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return text[0] < 0x80;
    size_t bytes = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    uint32_t code = text[0] & 0x7fU >> bytes;
    for (size_t i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code >= least[bytes] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? bytes : 0;
}

/* A byte that is no character is taken for Latin-1. */
static void escape(const char *text, char *escaped)
{
    while (*text != '\0') {
        size_t bytes = character_bytes((const uint8_t *)text);
        if (bytes == 0 || (uint8_t)*text < ' ' || *text == '"' || *text == '\\') {
            escaped += sprintf(escaped, "\\u%04x", (uint8_t)*text++);
            continue;
        }
        memcpy(escaped, text, bytes);
        escaped += bytes;
        text += bytes;
    }
    *escaped = '\0';
}

/* Each event is one print, since the file may end after any. */
static void print_name(const char *before, const char *what, uint32_t track, const char *name)
{
    char escaped[OS_NAME_BYTES * sizeof "\\u0000"];
    escape(name, escaped);
    output_print(timeline.output,
                 "%s\n{\"name\":\"%s_name\",\"ph\":\"M\",\"pid\":%u,\"tid\":%u,"
                 "\"args\":{\"name\":\"%s\"}}",
                 before, what, timeline.process, track, escaped);
}

static void print_slice(const char *name, uint32_t track, uint64_t start, uint64_t end)
{
    start = max_size(start, timeline.origin);
    output_print(timeline.output,
                 ",\n{\"name\":\"%s\",\"cat\":\"gc\",\"ph\":\"X\",\"pid\":%u,\"tid\":%u,"
                 "\"ts\":" TIME_FORMAT ",\"dur\":" TIME_FORMAT "}",
                 name, timeline.process, track, TIME_PARTS(start - timeline.origin),
                 TIME_PARTS(end - start));
}

static void print_heap(uint64_t now)
{
    timeline.shown_use = heap_used_bytes();
    output_print(timeline.output,
                 ",\n{\"name\":\"heap\",\"ph\":\"C\",\"pid\":%u,\"tid\":%u,\"ts\":" TIME_FORMAT
                 ",\"args\":{\"size\":%zu,\"in use\":%zu}}",
                 timeline.process, timeline.process, TIME_PARTS(now - timeline.origin),
                 footprint_heap_size(), timeline.shown_use);
}

static uint32_t track_of_thread(void)
{
    if (own_track == 0) {
        char name[OS_NAME_BYTES];
        os_name_thread(name);
        own_track = os_thread_self().id;
        bool is_helper = current.thread != NULL && current.thread->role == ROLE_HELPER;
        print_name(",", "thread", own_track, is_helper ? "marker" : name);
    }
    return own_track;
}

static const char *name_of_cycle(void)
{
    static const char *const names[] = {"", "full cycle", "minor cycle", "concurrent cycle"};
    return cycle_summary()->skipped ? "skipped cycle" : names[cycle_summary()->schedule];
}

static void print_phase(enum phase phase, uint64_t start, uint64_t now)
{
    static const char *const names[] = {
        [PHASE_PAUSE] = "pause", [PHASE_STOP] = "stop threads",
        [PHASE_ROOTS] = "roots", [PHASE_MARK] = "mark",
        [PHASE_SWEEP] = "sweep", [PHASE_CONCLUDE] = "finalizers and links",
    };
    if (phase == PHASE_CYCLE)
        print_slice(name_of_cycle(), CYCLES_TRACK, start, now);
    else if (phase != PHASE_VISIT && (phase == PHASE_PAUSE || now - start >= TOO_SHORT_TO_SHOW))
        print_slice(names[phase], track_of_thread(), start, now);
}

/* Between cycles the use only needs enough points to show its shape. */
static bool has_use_changed(void)
{
    size_t use = heap_used_bytes(), shown = timeline.shown_use;
    return max_size(use, shown) - min_size(use, shown) >= max_size(shown / 4, LEAST_GROWTH_SHOWN);
}

static void observe(enum phase phase, uint64_t start)
{
    if (phase == PHASE_VISIT && !has_use_changed())
        return;
    uint64_t now = os_now();
    mutex_lock(&timeline.lock);
    print_phase(phase, start, now);
    if (phase == PHASE_CYCLE || phase == PHASE_VISIT) {
        print_heap(now);
        if (now - timeline.written_at >= BETWEEN_WRITES) {
            output_flush(timeline.output);
            timeline.written_at = now;
        }
    }
    mutex_unlock(&timeline.lock);
}

static void print_opening(void)
{
    char name[OS_NAME_BYTES];
    os_name_process(name);
    timeline.process = os_process_id();
    print_name("{\"traceEvents\":[", "process", timeline.process, name);
    print_name(",", "thread", CYCLES_TRACK, "cycles");
}

static void after_fork_in_child(void)
{
    own_track = 0;
    output_begin(timeline.output, settings.trace_file, true);
    print_opening();
}

void timeline_start(void)
{
    struct output *output =
        settings.trace_file[0] != '\0' ? output_create("GC_TRACE_FILE", settings.trace_file) : NULL;
    if (output == NULL)
        return;
    os_around_fork(NULL, NULL, after_fork_in_child);
    heap_lock();
    output->ending = "\n]}\n";
    timeline.output = output;
    timeline.origin = os_now();
    print_opening();
    print_heap(timeline.origin);
    output_flush(output);
    phase_observer = observe;
    heap_unlock();
}

bool timeline_is_on(void)
{
    return timeline.output != NULL;
}

void timeline_flush(void)
{
    mutex_lock(&timeline.lock);
    print_heap(os_now());
    output_flush(timeline.output);
    mutex_unlock(&timeline.lock);
}
