/* Think of the bytes that are allocated as a line, with points on it a random distance apart. An
 * object that covers a point is a sample, and stands for one interval's worth of its like.
 *
 * The fast path counts nothing. Instead each bin has a line of its own, and its windows are cut so
 * that a slot with a point is a window by itself, which only the slow path can hand out. Objects
 * that come from no window are always seen, and share a line for each thread. */
#include "src/inspect/profile.h"

#include "os/process.h"
#include "os/symbols.h"
#include "src/alloc/allocate.h"
#include "src/alloc/free.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/table.h"
#include "src/base/zone.h"
#include "src/collect/collector.h"
#include "src/collect/pause.h"
#include "src/inspect/leaks.h"
#include "src/inspect/output.h"
#include "src/inspect/sites.h"
#include "src/thread/heap_lock.h"

#define USUAL_INTERVAL (512 * KIB)
#define LONGEST_INTERVAL (MIB * MIB)

enum { USUAL_DEPTH = 64 };

struct estimate {
    double objects;
    double bytes;
};

struct sample {
    struct table_entry object;
    struct estimate worth;
    uint32_t site;
};

struct account {
    struct estimate live; /* worked out for each writing */
    struct estimate total;
};

static struct {
    struct output *output; /* NULL when off */
    bool is_descendant;
    size_t interval;
    AO_t random;
    struct table samples;   /* those that may be live */
    struct zone is_sampled; /* a bit for each granule, which can be read without the lock */
    struct vector accounts; /* by site */
    void (*next_on_free)(struct range slots);
} profile = {.samples = {.entry_size = sizeof(struct sample)}};

/* To the next point on the thread's line, or 0 before the first. */
static OS_THREAD_LOCAL size_t own_distance;
#define own_distance OS_OWN(size_t, own_distance)

static size_t random_below(size_t limit)
{
    const uint64_t step = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t value = AO_fetch_and_add(&profile.random, step) + step; /* 0 would stay 0 */
    value = (value ^ value >> 32) * step;
    value = (value ^ value >> 29) * step;
    return (value ^ value >> 32) % limit;
}

static size_t random_gap(void)
{
    return divide_up(profile.interval, 2) + random_below(profile.interval | 1);
}

/* How far a new line is from its first point. Long gaps are likelier to be landed in. */
static size_t first_distance(void)
{
    size_t distance;
    do
        distance = 1 + random_below(2 * profile.interval);
    while (distance > random_gap());
    return distance;
}

/* Moves along a line, and returns how many points were passed. */
static unsigned advance(size_t *distance, size_t bytes)
{
    unsigned points = 0;
    for (; *distance <= bytes; points++)
        *distance += random_gap();
    *distance -= bytes;
    return points;
}

/* An object as long as the interval needs no estimate. */
static bool is_always_sampled(size_t length)
{
    return length >= profile.interval;
}

static bool claim_window(struct bin *bin)
{
    struct window *window = bin->window;
    const size_t slot = bin->slot_bytes, claimed_before = heap.claimed_bytes;
    if (window->until_sample == 0)
        window->until_sample = first_distance();
    const uint32_t appetite = window->appetite;
    size_t clear_slots = is_always_sampled(slot) ? 0 : (window->until_sample - 1) / slot;
    bool is_cut = clear_slots * slot < appetite;
    if (is_cut)
        window->appetite = (uint32_t)(max_size(clear_slots, 1) * slot);
    bool claimed = bin_claim_window(bin);
    if (is_cut)
        window->appetite = appetite;
    window->samples =
        (uint8_t)(is_always_sampled(slot)
                      ? claimed
                      : advance(&window->until_sample, heap.claimed_bytes - claimed_before));
    return claimed;
}

static size_t granule_of(uintptr_t address)
{
    return (address - heap.base) / GRANULE;
}

static struct bits sampled_granules(void)
{
    return (struct bits){(uint64_t *)profile.is_sampled.start, 1};
}

static bool is_sampled(uintptr_t start)
{
    return granule_of(start) / 8 < AO_load_acquire(&profile.is_sampled.mapped) &&
           bits_get(sampled_granules(), granule_of(start));
}

static void forget(uintptr_t start)
{
    bits_clear(sampled_granules(), granule_of(start));
    table_remove(&profile.samples, table_find(&profile.samples, start));
}

static void forget_freed(struct range slots)
{
    size_t end = min_size(granule_of(slots.end), profile.is_sampled.mapped * 8);
    for (size_t granule = granule_of(slots.start);
         (granule = bits_find(sampled_granules(), granule, end, true)) < end;)
        forget(heap.base + granule * GRANULE);
    if (profile.next_on_free != NULL)
        profile.next_on_free(slots);
}

static void forget_dead(void)
{
    const bool keeps_leaks = leaks_of_malloc_are_sought();
    for (size_t index = 0; index < profile.samples.entries.count; index++) {
        uintptr_t start = table_at(&profile.samples, index)->key;
        if (start != 0 && !survives(start) &&
            !(keeps_leaks && slot_at(start).block->kind == KIND_MALLOC))
            forget(start);
    }
    table_compact(&profile.samples);
}

static struct account *account_of(uint32_t site)
{
    return (struct account *)profile.accounts.items + site;
}

static void add(struct estimate *sum, struct estimate more)
{
    sum->objects += more.objects;
    sum->bytes += more.bytes;
}

static void remember(uintptr_t start, uint32_t site, struct estimate worth)
{
    struct sample *sample;
    if (!vector_reserve(&profile.accounts, sizeof(struct account), site + (size_t)1) ||
        !zone_reach(&profile.is_sampled, granule_of(start) / 8 + 1) ||
        (sample = table_add(&profile.samples, start)) == NULL)
        return;
    profile.accounts.count = max_size(profile.accounts.count, site + (size_t)1);
    add(&account_of(site)->total, worth);
    *sample = (struct sample){sample->object, worth, site};
    bits_set(sampled_granules(), granule_of(start));
}

static size_t length_on_line(size_t bytes, const struct bin *source)
{
    return source != NULL ? source->slot_bytes : bytes + 1;
}

/* How many objects the one that has just been allocated stands for. */
static double weigh(size_t length, struct bin *source)
{
    unsigned points = 0;
    if (source != NULL) {
        points = source->window->samples;
        source->window->samples = 0;
    } else if (!is_always_sampled(length)) {
        own_distance = own_distance != 0 ? own_distance : first_distance();
        points = advance(&own_distance, length);
    }
    return is_always_sampled(length) ? 1 : points * (double)profile.interval / (double)length;
}

static NOINLINE void *observe_closely(void *object, size_t bytes, struct bin *source)
{
    double objects = weigh(length_on_line(bytes, source), source);
    if (objects == 0 && !is_sampled((uintptr_t)object))
        return object;
    uint32_t site = objects > 0 ? site_of(OS_CALLER(), USUAL_DEPTH) : SITE_UNKNOWN;
    heap_lock();
    if (is_sampled((uintptr_t)object))
        forget((uintptr_t)object);
    if (objects > 0)
        remember((uintptr_t)object, site, (struct estimate){objects, objects * (double)bytes});
    heap_unlock();
    return object;
}

/* A sample that went on a thread's free list is forgotten when its slot is reused. */
static void *observe(void *object, size_t bytes, struct bin *source)
{
    const size_t length = length_on_line(bytes, source);
    if (source != NULL)
        return source->window->samples == 0 ? object : observe_closely(object, bytes, source);
    if (UNLIKELY(own_distance <= length || is_always_sampled(length) ||
                 is_sampled((uintptr_t)object)))
        return observe_closely(object, bytes, source);
    own_distance -= length;
    return object;
}

/* GC_malloc prefers its run to its free list, so a cut sends it to the list early. The object that
 * it finds there takes the place of the one with the point. */
static void *observe_linked(void *object, size_t bytes, struct bin *source)
{
    struct bin *bin = source == NULL ? bin_of_slot(slot_at((uintptr_t)object)) : NULL;
    if (bin == NULL || bin->window == NULL || bin->window->until_sample - 1 >= bin->slot_bytes ||
        is_always_sampled(bin->slot_bytes) || !bin_is_used_up(bin))
        return observe(object, bytes, source);
    bin->window->samples = (uint8_t)advance(&bin->window->until_sample, bin->slot_bytes);
    return observe_closely(object, bytes, bin);
}

/* A list that ended at a cut would leave the point to whoever allocates next. So near a point it
 * goes on from window to window, and ends with the sample, which is then its first object. */
static bool next_run_of_list(struct bin *bin)
{
    if (bin_next_run(bin))
        return true;
    if (bin->window->samples != 0 || bin->window->until_sample > 2 * BLOCK_BYTES)
        return false;
    heap_lock();
    bool claimed = claim_window(bin);
    heap_unlock();
    return claimed && bin_next_run(bin);
}

static const struct sample *sample_at(size_t index)
{
    const struct sample *sample = (const struct sample *)table_at(&profile.samples, index);
    return sample->object.key != 0 && !object_is_freed(sample->object.key) ? sample : NULL;
}

/* Only a collection can tell whether such an object lives. A block of malloc's does until freed. */
static bool has_collectable_samples(void)
{
    for (size_t index = 0; index < profile.samples.entries.count; index++)
        if (sample_at(index) != NULL &&
            slot_at(sample_at(index)->object.key).block->kind != KIND_MALLOC)
            return true;
    return false;
}

static struct account settle_accounts(void)
{
    struct account all = {0};
    for (uint32_t site = 0; site < profile.accounts.count; site++) {
        account_of(site)->live = (struct estimate){0};
        add(&all.total, account_of(site)->total);
    }
    for (size_t index = 0; index < profile.samples.entries.count; index++) {
        const struct sample *sample = sample_at(index);
        if (sample != NULL) {
            add(&account_of(sample->site)->live, sample->worth);
            add(&all.live, sample->worth);
        }
    }
    return all;
}

static size_t rounded(double value)
{
    return (size_t)(value + 0.5);
}

static void print_account(const struct account *account)
{
    output_print(profile.output, "%zu: %zu [%zu: %zu] @", rounded(account->live.objects),
                 rounded(account->live.bytes), rounded(account->total.objects),
                 rounded(account->total.bytes));
}

static bool print_mapping(const char *line, void *context)
{
    (void)context;
    output_print(profile.output, "%s\n", line);
    return true;
}

/* The text format of gperftools, in the form whose figures need no scaling. google-pprof takes the
 * first address of a stack as it is, so that one is moved back into its call. */
static void print_profile(void)
{
    struct account all = settle_accounts();
    /* Go's pprof offers no totals unless this line has some that differ from what is live. */
    all.total.bytes += rounded(all.total.bytes) == rounded(all.live.bytes);
    output_print(profile.output, "heap profile: ");
    print_account(&all);
    output_print(profile.output, " heapprofile\n");
    for (uint32_t site = 0; site < profile.accounts.count; site++) {
        if (account_of(site)->total.objects == 0)
            continue;
        struct call_stack stack = site_stack(site);
        print_account(account_of(site));
        for (size_t i = 0; i < stack.depth; i++)
            output_print(profile.output, " %#zx", stack.frames[i] - (i == 0));
        output_print(profile.output, "%s\n", stack.depth == 0 ? " 0x1" : "");
    }
    output_print(profile.output, "\nMAPPED_LIBRARIES:\n");
    os_each_mapping_line(print_mapping, NULL);
}

bool profile_write(const char *path)
{
    if (path != NULL && strlen(path) >= SETTING_PATH_BYTES) {
        log_problem("cannot write the profile: the path is too long");
        return false;
    }
    if (has_collectable_samples())
        collector_collect(NULL);
    output_begin(profile.output, path != NULL ? path : settings.profile,
                 path == NULL && profile.is_descendant);
    print_profile();
    return output_flush(profile.output);
}

uint32_t profile_site_of(const struct object *object)
{
    const struct sample *sample = table_find(&profile.samples, object->start);
    return sample != NULL ? sample->site : SITE_UNKNOWN;
}

bool profile_is_on(void)
{
    return profile.output != NULL;
}

static void after_fork_in_child(void)
{
    profile.is_descendant = true;
}

void profile_start(void)
{
    static struct pause_observer observer = {.after_finalization = forget_dead};
    if (settings.profile[0] == '\0')
        return;
    if (!sites_start()) {
        log_problem("ignoring GC_PROFILE: there is no unwinder here to take call stacks");
        return;
    }
    struct output *output = output_create("GC_PROFILE", settings.profile);
    if (output == NULL)
        return;
    os_around_fork(NULL, NULL, after_fork_in_child);
    heap_lock();
    profile.output = output;
    profile.is_descendant = strcmp(output->path, settings.profile) != 0;
    profile.interval = settings.profile_interval == 0
                           ? USUAL_INTERVAL
                           : min_size(settings.profile_interval, LONGEST_INTERVAL);
    zone_create(&profile.is_sampled, 256);
    profile.next_on_free = heap.on_free;
    heap.on_free = forget_freed;
    pause_add_observer(&observer);
    /* The windows that start-up has used were not cut. */
    if (thread_self() != NULL)
        cache_flush(&thread_self()->cache);
    allocation_observer = (struct allocation_observer){
        .claim_window = claim_window,
        .allocated = host.replaces_malloc ? observe : observe_linked,
        .next_run_of_list = next_run_of_list,
    };
    /* malloc's fast path takes from the free list too, where no window can be cut. */
    if (host.replaces_malloc)
        sites_close_fast_path();
    heap_unlock();
}
