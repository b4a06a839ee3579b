/* Fails the collector's system calls while the victim runs. A place is an instruction in the
 * collector that makes a call; `addr2line -fie LIBRARY OFFSET` names it. */
#include "tests/hardening/tracer.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { MOST_PLACES = 512, PATIENCE_SECONDS = 30 };

/* From a lack of resources, a sandbox, a signal, and an old kernel. */
static const int errors[] = {ENOMEM, EPERM, EINTR, EAGAIN, ENOSYS};

struct place {
    uintptr_t offset;
    uint64_t number;
};

/* What the judge has seen. */
static struct record {
    struct place places[MOST_PLACES];
    size_t place_count;
    size_t faults;
} * record;

static struct plan {
    uintptr_t offset; /* of the one place that fails, or 0 for any */
    size_t odds;      /* a call there fails once in so many times, or never if 0 */
    uint64_t random;
    size_t grace; /* so many calls there succeed first */
    bool is_over;
} plan;

/* libc itself cannot work where these fail. */
static bool is_infallible(const struct call *call)
{
    switch (call->number) {
    case SYS_getpid:
    case SYS_gettid:
    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_rt_sigreturn:
        return true;
    default:
        return call->number == SYS_futex && (call->arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAKE;
    }
}

/* libc makes these for the collector, as it starts a thread or describes one. */
static bool is_made_by_proxy(const struct call *call)
{
    return call->number == SYS_clone3 || call->number == SYS_sched_getaffinity;
}

static int error_for(const struct call *call)
{
    int error = errors[random_below(&plan.random, LENGTH(errors))];
    if (call->number == SYS_clone3)
        return EAGAIN;
    /* That would be an answer, and a false one. */
    return call->number == SYS_msync && error == ENOMEM ? EPERM : error;
}

static void note_place(struct place place)
{
    for (size_t i = 0; i < record->place_count; i++)
        if (record->places[i].offset == place.offset)
            return;
    CHECK_THAT(record->place_count + 1, <, MOST_PLACES);
    record->places[record->place_count++] = place;
}

static int judge(const struct call *call)
{
    plan.is_over |= call->number == SYS_getpgid; /* the victim's sign */
    if (plan.is_over || is_infallible(call) || (call->offset == 0 && !is_made_by_proxy(call)))
        return 0;
    uintptr_t offset = call->offset != 0 ? call->offset : call->number;
    note_place((struct place){offset, call->number});
    if (plan.odds == 0 || (plan.offset != 0 && plan.offset != offset))
        return 0;
    if (plan.grace > 0) {
        plan.grace--;
        return 0;
    }
    if (random_below(&plan.random, plan.odds) != 0)
        return 0;
    record->faults++;
    return error_for(call);
}

static bool survives(char *allocator, struct plan wanted)
{
    char victim[4096];
    snprintf(victim, sizeof victim, "%s/tests/hardening/victim", getenv("BUILD"));
    const char *library = strcmp(allocator, "malloc") == 0 ? "/libgc-preload.so" : "/libgc.so";
    plan = wanted;
    int status =
        trace_program((char *[]){victim, allocator, NULL}, library, judge, PATIENCE_SECONDS);
    if (status != 0)
        printf("%s, status %d, with seed %zu, odds of 1 in %zu and place %#zx\n",
               WIFSIGNALED(status) ? "hung" : "failed", WEXITSTATUS(status), (size_t)plan.random,
               plan.odds, (size_t)plan.offset);
    return status == 0;
}

/* A place that fails also leads to new ones, which join the list. */
static size_t fail_each_place(char *allocator, uint64_t seed, size_t odds)
{
    size_t failures = !survives(allocator, (struct plan){0});
    for (size_t i = 0; i < record->place_count; i++) {
        struct place place = record->places[i];
        if (!survives(allocator,
                      (struct plan){.offset = place.offset, .odds = odds, .random = seed + i})) {
            printf("  which makes system call %zu\n", (size_t)place.number);
            failures++;
        }
    }
    return failures;
}

static size_t fail_at_random(char *allocator, uint64_t seed, size_t runs)
{
    static const size_t odds[] = {3, 10, 30, 100};
    size_t failures = 0;
    for (uint64_t run = seed; run < seed + runs; run++)
        failures +=
            !survives(allocator, (struct plan){.odds = odds[run % LENGTH(odds)], .random = run});
    return failures;
}

/* Memory runs out at each mapping in turn, and stays out. */
static size_t exhaust_memory(char *allocator, uint64_t first, size_t stride)
{
    size_t failures = !survives(allocator, (struct plan){0});
    for (const struct place *place = record->places; place->offset != 0; place++) {
        for (size_t grace = first, before = SIZE_MAX;
             place->number == SYS_mmap && record->faults != before; grace += stride) {
            before = record->faults;
            if (!survives(allocator,
                          (struct plan){.offset = place->offset, .odds = 1, .grace = grace})) {
                printf("  after %zu mappings\n", grace);
                failures++;
            }
        }
    }
    return failures;
}

int main(int argc, char **argv)
{
    const char *name = argc == 5 ? argv[2] : "";
    size_t (*campaign)(char *, uint64_t, size_t) = strcmp(name, "each") == 0      ? fail_each_place
                                                   : strcmp(name, "random") == 0  ? fail_at_random
                                                   : strcmp(name, "exhaust") == 0 ? exhaust_memory
                                                                                  : NULL;
    if (!campaign)
        FAIL("usage: faults GC_malloc|malloc each SEED ODDS\n"
             "       faults GC_malloc|malloc random SEED RUNS\n"
             "       faults GC_malloc|malloc exhaust FIRST STRIDE");
    record = mmap(NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(record != MAP_FAILED && getenv("BUILD"));
    size_t failures = campaign(argv[1], strtoull(argv[3], NULL, 10), strtoull(argv[4], NULL, 10));
    printf("%zu calls failed, among those of %zu places\n", record->faults, record->place_count);
    CHECK_THAT(failures, ==, 0);
    CHECK_THAT(record->place_count, >, 10);
    CHECK_THAT(record->faults, >, 0);
    puts("ok");
    return EXIT_SUCCESS;
}
