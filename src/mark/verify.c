/* A cycle that keeps earlier work can differ from a fresh trace in one harmless way: a word that
 * pointed to nothing when it was scanned may point to a new object now. So every address that has
 * been seen to dangle, or has been freed, is excused until the marks are next cleared. */
#include "src/mark/verify.h"

#include "src/base/log.h"
#include "src/base/mutex.h"
#include "src/base/zone.h"

#include <string.h>

static struct zone pending, reached, excused;
static size_t pending_count;
static struct mutex excused_lock;
static bool out_of_memory;
static uintptr_t holder; /* the object that is being scanned, or 0 */

static size_t granule_of(uintptr_t address)
{
    return (address - heap.base) / GRANULE;
}

static bool get_bit(const struct zone *zone, uintptr_t address)
{
    return granule_of(address) / 8 < zone->mapped &&
           bits_get((struct bits){(uint64_t *)zone->start, 1}, granule_of(address));
}

static bool set_bits(struct zone *zone, struct range range)
{
    size_t end = granule_of(range.end - 1) + 1;
    if (!zone_reach(zone, divide_up(end, 8)))
        return false;
    bits_fill((struct bits){(uint64_t *)zone->start, 1}, granule_of(range.start), end, true);
    return true;
}

static void clear_bits(const struct zone *zone)
{
    memset((void *)zone->start, 0, min_size(zone->mapped, heap_extent() / GRANULE / 8));
}

static void excuse(struct range range)
{
    mutex_lock(&excused_lock);
    out_of_memory |= !set_bits(&excused, range);
    mutex_unlock(&excused_lock);
}

static void excuse_address(uintptr_t address)
{
    excuse(range_at(address, 1));
}

void verify_start(void)
{
    zone_create(&pending, 32);
    zone_create(&reached, 128);
    zone_create(&excused, 128);
    heap.on_free = excuse;
}

void verify_begin_cycle(bool marks_cleared, bool concurrent)
{
    excused_lock = (struct mutex){0};
    if (marks_cleared) {
        clear_bits(&excused);
        out_of_memory = false;
    }
    marking.on_dangling = concurrent ? excuse_address : NULL;
}

void verify_begin_pause(void)
{
    clear_bits(&reached);
    pending_count = 0;
    holder = 0;
}

struct finding {
    uintptr_t address;
    uintptr_t holder;
};

/* The marks are not known yet while the roots come in, so judgement waits for verify_marks. */
static void consider(uintptr_t word, bool as_stack)
{
    const struct os_sieve sieve = marking_sieve();
    if (!os_sieve_passes(&sieve, word))
        return;
    uintptr_t address = word & sieve.address_mask;
    struct object object;
    if (!marking_finds(word, as_stack, &object))
        excuse_address(address);
    else if (get_bit(&reached, object.start))
        return;
    else if (zone_reach(&pending, (pending_count + 1) * sizeof(struct finding)))
        ((struct finding *)pending.start)[pending_count++] = (struct finding){address, holder};
}

static void consider_range(struct range range, bool as_stack)
{
    range = range_shrink(range, WORD_BYTES);
    size_t step = marking.wide ? 1 : WORD_BYTES;
    for (uintptr_t at = range.start; at + WORD_BYTES <= range.end; at += step) {
        uintptr_t word;
        memcpy(&word, (const void *)at, sizeof word);
        consider(word, as_stack);
    }
}

void verify_note_root(const struct root *root)
{
    consider_range(root->range, root_is_like_stack(root));
}

void verify_share_root(struct marker *marker, const struct root *root)
{
    /* The copies overlap by a word, for the sake of unaligned pointers. */
    uintptr_t copy[PIECE_WORDS + 1];
    struct range rest = range_shrink(root->range, WORD_BYTES);
    for (; !range_is_empty(rest); rest.start += PIECE_BYTES) {
        size_t words = min_size(range_size(rest) / WORD_BYTES, COUNT_OF(copy));
        for (size_t i = 0; i < words; i++)
            copy[i] = AO_load((const AO_t *)rest.start + i);
        struct range view = range_at((uintptr_t)copy, words * WORD_BYTES);
        consider_range(view, root_is_like_stack(root));
        marker_scan_now(marker, view, root_is_like_stack(root));
    }
}

static void scanner_word(struct scanner *scanner, uintptr_t word)
{
    (void)scanner;
    consider(word, false);
}

static void scanner_range(struct scanner *scanner, struct range range)
{
    (void)scanner;
    consider_range(range, false);
}

struct scanner *verify_scanner(void)
{
    static struct scanner scanner = {scanner_word, scanner_range};
    return &scanner;
}

static void judge(struct finding finding)
{
    struct object object;
    if (!object_find(finding.address, &object) || get_bit(&reached, object.start))
        return;
    if (*object.state == STATE_KEPT) {
        excuse_address(finding.address);
    } else if (survives(object.start)) {
        holder = object.start;
        if (set_bits(&reached, range_at(object.start, 1)))
            scan_object(verify_scanner(), &object);
    } else if (!out_of_memory && !get_bit(&excused, finding.address)) {
        log_fatal("GC_VERIFY: object %p, of %zu bytes and kind %u, was not marked, but %s %p "
                  "points to it",
                  (void *)object.start, object.bytes, object.kind,
                  finding.holder != 0 ? "object" : "a root, holding",
                  (void *)(finding.holder != 0 ? finding.holder : finding.address));
    }
}

static void judge_pending(void)
{
    while (pending_count > 0)
        judge(((const struct finding *)pending.start)[--pending_count]);
}

static void consider_if_uncollectable(const struct object *object, void *context)
{
    (void)context;
    if ((*object->state & STATE_FREED) != 0)
        return;
    holder = 0;
    consider(object->start, true);
    judge_pending();
}

void verify_marks(void)
{
    judge_pending();
    for (size_t span = 0; (span = heap_next(MAP_SPANS, span)) != 0;)
        if (span_kind(span)->uncollectable)
            span_each_object(span, STATE_IN_USE, consider_if_uncollectable, NULL);
}
