/* A lost block is indirect if another lost block points to it, so that curing the direct losses
 * would cure it too. One block of a lost ring counts as direct. */
#include "src/inspect/leaks.h"

#include "os/process.h"
#include "os/reports.h"
#include "os/symbols.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/table.h"
#include "src/collect/collector.h"
#include "src/collect/pause.h"
#include "src/inspect/names.h"
#include "src/inspect/sites.h"
#include "src/mark/marker.h"
#include "src/thread/heap_lock.h"

#include <stdlib.h>

/* Lost blocks have these states while they are being sorted, within a pause. */
enum { STATE_DIRECT = 32, STATE_INDIRECT = 64 };

struct tally {
    size_t bytes;
    size_t blocks;
};

struct group {
    struct table_entry key;
    struct tally lost;
    struct provenance provenance;
    bool is_indirect;
    char type[GC_TYPE_DESCR_LEN];
};

static struct {
    struct table groups;
    struct tally lost[2];   /* by whether indirectly */
    size_t reported_blocks; /* in the last report */
    bool is_requested;
    bool were_found;
} leaks = {.groups = {.entry_size = sizeof(struct group)}};

bool leaks_of_malloc_are_sought(void)
{
    return host.replaces_malloc && settings.malloc_mode == MODE_LEAKS;
}

bool leaks_are_sought(void)
{
    return leaks_of_malloc_are_sought() || GC_find_leak;
}

/* Lost blocks of malloc's stay, so they can wait until a report is asked for. */
static bool is_unsorted_leak(const struct object *object)
{
    bool is_sought = object->kind == KIND_MALLOC
                         ? leaks_of_malloc_are_sought() && leaks.is_requested
                         : GC_find_leak;
    return is_sought && (*object->state & heap_white()) != 0;
}

struct flood {
    struct scanner scanner;
    uintptr_t source;
    struct vector pending; /* of addresses */
};

/* Without memory to note a block, it is left to start a flood of its own. */
static void flood_word(struct scanner *scanner, uintptr_t word)
{
    struct flood *flood = (struct flood *)scanner;
    struct object object;
    uintptr_t *pending;
    if (!marking_finds(word, false, &object) || object.start == flood->source)
        return;
    if (*object.state == STATE_DIRECT) {
        *object.state = STATE_INDIRECT;
    } else if (is_unsorted_leak(&object) &&
               (pending = vector_append(&flood->pending, sizeof *pending)) != NULL) {
        *pending = object.start;
        *object.state = STATE_INDIRECT;
    }
}

static void flood_range(struct scanner *scanner, struct range range)
{
    for (; range.start + WORD_BYTES <= range.end; range.start += WORD_BYTES)
        flood_word(scanner, *(const uintptr_t *)range.start);
}

static void flood_from(const struct object *source, void *context)
{
    struct flood *flood = context;
    if (!is_unsorted_leak(source))
        return;
    *source->state = STATE_DIRECT;
    flood->source = source->start;
    scan_object(&flood->scanner, source);
    for (struct object object; flood->pending.count > 0;)
        if (object_find(((uintptr_t *)flood->pending.items)[--flood->pending.count], &object))
            scan_object(&flood->scanner, &object);
}

static struct group *group_of(const struct object *object, struct provenance provenance)
{
    bool is_indirect = *object->state == STATE_INDIRECT;
    uintptr_t label = (uintptr_t)provenance.file + ((uintptr_t)provenance.line << 47);
    uintptr_t rest = ((uintptr_t)provenance.site * KIND_COUNT + object->kind) * 2 + is_indirect;
    uintptr_t key = label * UINT64_C(0x9e3779b97f4a7c15) + (rest + 1) * WORD_BYTES;
    struct group *group = table_find(&leaks.groups, key);
    if (group == NULL && (group = table_add(&leaks.groups, key)) != NULL) {
        *group = (struct group){group->key, .provenance = provenance, .is_indirect = is_indirect};
        if (type_describers[object->kind] != NULL)
            type_describers[object->kind]((void *)object->start, group->type);
    }
    return group;
}

static void count(struct tally *tally, size_t bytes)
{
    tally->bytes += bytes;
    tally->blocks++;
}

static void count_leak(const struct object *object, void *context)
{
    (void)context;
    struct provenance provenance = provenance_of(object);
    struct group *group = group_of(object, provenance);
    if (group != NULL)
        count(&group->lost, provenance.bytes);
    count(&leaks.lost[*object->state == STATE_INDIRECT], provenance.bytes);
    *object->state = STATE_YOUNG;
}

static void sort_out_leaks(void)
{
    if (!leaks.is_requested && !GC_find_leak)
        return;
    struct flood flood = {.scanner = {flood_word, flood_range}};
    heap_each_object(heap_white(), flood_from, &flood);
    vector_free(&flood.pending);
    if (flood.source != 0)
        heap_each_object(STATE_DIRECT | STATE_INDIRECT, count_leak, NULL);
}

/* Direct losses first, then the largest, then the site that was seen first. */
static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (a->is_indirect != b->is_indirect)
        return a->is_indirect - b->is_indirect;
    if (a->lost.bytes != b->lost.bytes)
        return a->lost.bytes < b->lost.bytes ? 1 : -1;
    return (a->provenance.site > b->provenance.site) - (a->provenance.site < b->provenance.site);
}

static void print_group(const struct group *group)
{
    log_report("%s leak of %zu byte%s in %zu block%s%s%.*s, allocated %s",
               group->is_indirect ? "indirect" : "direct", group->lost.bytes,
               plural(group->lost.bytes), group->lost.blocks, plural(group->lost.blocks),
               group->type[0] != '\0' ? " of type " : "", GC_TYPE_DESCR_LEN, group->type,
               provenance_is_known(&group->provenance) ? "by" : "at an unknown site");
    names_print(&group->provenance, "    ");
}

static void print_groups(void)
{
    struct group *groups = leaks.groups.entries.items;
    qsort(groups, leaks.groups.count, sizeof *groups, compare_groups);
    for (size_t i = 0; i < leaks.groups.count; i++)
        names_expect(&groups[i].provenance);
    for (size_t i = 0; i < leaks.groups.count; i++)
        print_group(&groups[i]);
}

static void print_totals(struct tally direct, struct tally indirect)
{
    char program[OS_NAME_BYTES];
    os_name_process(program);
    struct tally all = {direct.bytes + indirect.bytes, direct.blocks + indirect.blocks};
    log_report("%zu byte%s in %zu block%s lost (%zu in %zu directly, %zu in %zu indirectly) by %s%s"
               "process %u",
               all.bytes, plural(all.bytes), all.blocks, plural(all.blocks), direct.bytes,
               direct.blocks, indirect.bytes, indirect.blocks, program,
               program[0] != '\0' ? ", " : "", os_process_id());
}

static void print_report(void)
{
    leaks.reported_blocks = leaks.lost[false].blocks + leaks.lost[true].blocks;
    leaks.were_found |= leaks.reported_blocks > 0;
    if (leaks.groups.count > 0)
        print_groups();
    if (leaks.reported_blocks > 0 || (leaks.is_requested && leaks_of_malloc_are_sought()))
        print_totals(leaks.lost[false], leaks.lost[true]);
    table_free(&leaks.groups);
    leaks.lost[false] = leaks.lost[true] = (struct tally){0};
}

long leaks_report(void)
{
    leaks.is_requested = true;
    bool collected = collector_collect(NULL);
    leaks.is_requested = false;
    if (collected)
        return (long)leaks.reported_blocks;
    log_problem("cannot look for leaks: %s",
                GC_dont_gc != 0 ? "collection is turned off"
                                : "the collection was skipped, and GC_PRINT_STATS=1 would say why");
    return -1;
}

bool leaks_were_found(void)
{
    return leaks.were_found;
}

void leaks_start(void)
{
    static struct pause_observer observer = {.after_finalization = sort_out_leaks,
                                             .after_cycle = print_report};
    static bool has_started;
    if (!leaks_are_sought())
        return;
    records_start();
    heap_lock();
    if (!has_started)
        pause_add_observer(&observer);
    has_started = true;
    heap_unlock();
}
