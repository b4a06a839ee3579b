/* Sequences of calls to the libgc interface, four bytes to a call, held against a model. An object
 * is a pointer to its one child and then a fill. The model forgets it once it is unreachable. */
#include "tests/support/test.h"

#include "tests/hardening/fuzz/targets.h"

enum { STATIC_ROOTS = 4, ROOTS = 8, RECORDS = 64, LINKS = 8, CALL_BYTES = 4, MOST_DISABLED = 3 };

static const struct kind {
    void *(*allocate)(size_t size);
    bool is_scanned, is_collected;
} kinds[] = {
    {GC_malloc, true, true},
    {GC_malloc_atomic, false, true},
    {GC_malloc_uncollectable, true, false},
    {GC_malloc_atomic_uncollectable, false, false},
    {GC_malloc_ignore_off_page, true, true},
};

struct record {
    uintptr_t serial; /* 0 when the record is vacant */
    hidden_pointer address;
    size_t size;
    const struct kind *kind;
    struct record *child;
    bool has_finalizer, is_reached;
};

static struct record records[RECORDS];
static struct record *rooted[ROOTS];
static void *static_roots[STATIC_ROOTS];
static void **added_roots;

/* Short links, then long ones. Each holds its target's serial for as long as it is registered. */
static uintptr_t links[2][LINKS];
static uintptr_t link_targets[2][LINKS];

static uintptr_t last_serial;
static unsigned disabled;
static bool heap_is_limited;

struct call {
    size_t root;
    uint8_t first, second;
};

static void set_root(size_t root, struct record *record, size_t offset)
{
    void **place = root < STATIC_ROOTS ? &static_roots[root] : &added_roots[root - STATIC_ROOTS];
    *place = record ? (char *)reveal(record->address) + offset : NULL;
    rooted[root] = record;
}

static struct record *record_with(uintptr_t serial)
{
    for (struct record *record = records; record < records + RECORDS; record++)
        if (record->serial == serial)
            return record;
    return NULL;
}

static bool can_hold_child(const struct record *record)
{
    return record->kind->is_scanned && record->size >= sizeof(void *);
}

static size_t header_size(const struct record *record)
{
    return can_hold_child(record) ? sizeof(void *) : 0;
}

static int fill_of(const struct record *record)
{
    return (int)(record->serial % 64 + 1);
}

static void fill(const struct record *record)
{
    char *object = reveal(record->address);
    memset(object + header_size(record), fill_of(record), record->size - header_size(record));
}

static void check(const struct record *record, size_t size)
{
    char *object = reveal(record->address);
    size_t header = header_size(record);
    REQUIRE(GC_base(object) == object && GC_size(object) >= size);
    REQUIRE(!record->kind->is_collected || GC_base(object + size) == object);
    REQUIRE(size <= header || is_filled(object + header, fill_of(record), size - header));
    if (header > 0 && size >= header)
        REQUIRE(*(void **)object == (record->child ? reveal(record->child->address) : NULL));
}

static void reach(struct record *record)
{
    for (; record && !record->is_reached; record = record->child)
        record->is_reached = true;
}

static void forget_unreachable(void)
{
    for (size_t root = 0; root < ROOTS; root++)
        reach(rooted[root]);
    for (struct record *record = records; record < records + RECORDS; record++)
        if (record->serial != 0 && !record->kind->is_collected)
            reach(record);
    for (struct record *record = records; record < records + RECORDS; record++)
        if (record->is_reached)
            record->is_reached = false;
        else
            *record = (struct record){0};
}

static void check_all(void)
{
    for (const struct record *record = records; record < records + RECORDS; record++)
        if (record->serial != 0)
            check(record, record->size);
    for (size_t length = 0; length < 2; length++)
        for (size_t link = 0; link < LINKS; link++) {
            uintptr_t target = link_targets[length][link];
            REQUIRE(links[length][link] == target || !record_with(target));
        }
}

/* Sizes cluster round the powers of two, and a few are impossible. */
static size_t size_of(struct call call)
{
    if (call.first == UINT8_MAX)
        return (SIZE_MAX >> call.second % 16) - call.second / 16;
    size_t scale = (size_t)1 << call.first % 18;
    return scale + scale * (call.second / 32) / 8 - 1 + call.second % 4;
}

static bool may_be_refused(size_t size)
{
    return heap_is_limited || size > MIB;
}

static void adopt(size_t root, void *object, struct record wanted)
{
    struct record *record = record_with(0);
    REQUIRE(object ? wanted.size <= MIB : may_be_refused(wanted.size));
    if (!object)
        return;
    REQUIRE(!wanted.kind->is_scanned || is_filled(object, 0, wanted.size));
    *record = wanted;
    record->serial = ++last_serial;
    record->address = hide(object);
    fill(record);
    set_root(root, record, 0);
}

static void call_malloc(struct call call)
{
    const struct kind *kind = &kinds[call.first / 18 % LENGTH(kinds)];
    size_t size = size_of(call);
    if (record_with(0))
        adopt(call.root, kind->allocate(size), (struct record){.size = size, .kind = kind});
}

static void call_memalign(struct call call)
{
    size_t alignment = (size_t)8 << call.first / 18, size = size_of(call);
    if (!record_with(0))
        return;
    void *object = GC_memalign(alignment, size);
    REQUIRE((uintptr_t)object % alignment == 0);
    adopt(call.root, object, (struct record){.size = size, .kind = kinds});
}

static void drop(struct call call)
{
    set_root(call.root, NULL, 0);
}

static void point_inside(struct call call)
{
    struct record *record = rooted[call.root];
    if (record && record->kind->allocate != GC_malloc_ignore_off_page)
        set_root(call.first % ROOTS, record, record->size * call.second / UINT8_MAX);
}

static void set_child(struct record *parent, struct record *child)
{
    *(void **)reveal(parent->address) = child ? reveal(child->address) : NULL;
    parent->child = child;
}

static void give_child(struct call call)
{
    if (rooted[call.root] && can_hold_child(rooted[call.root]))
        set_child(rooted[call.root], rooted[call.first % ROOTS]);
}

static void descend(struct call call)
{
    if (rooted[call.root])
        set_root(call.first % ROOTS, rooted[call.root]->child, 0);
}

static void GC_CALLBACK finalize(void *object UNUSED, void *serial)
{
    REQUIRE(!record_with((uintptr_t)serial));
}

static void set_finalizer(struct record *record, bool is_wanted, bool is_ordered)
{
    GC_finalization_proc old;
    void *old_data;
    (is_ordered ? GC_register_finalizer : GC_register_finalizer_no_order)(
        reveal(record->address), is_wanted ? finalize : NULL, (void *)record->serial, &old,
        &old_data);
    REQUIRE(old == (record->has_finalizer ? finalize : NULL));
    REQUIRE(!old || old_data == (void *)record->serial);
    record->has_finalizer = is_wanted;
}

/* An ordered finalizer on a cycle would keep its object for good. */
static void call_register_finalizer(struct call call)
{
    struct record *record = rooted[call.root];
    if (record)
        set_finalizer(record, call.first % 4 != 0, !can_hold_child(record));
}

static void unlink_one(size_t length, size_t link)
{
    void **place = (void **)&links[length][link];
    int was_registered =
        (length ? GC_unregister_long_link : GC_unregister_disappearing_link)(place);
    REQUIRE(was_registered == (links[length][link] != 0));
    links[length][link] = link_targets[length][link] = 0;
}

static void call_register_link(struct call call)
{
    size_t length = call.second % 2, link = call.first % LINKS;
    struct record *record = rooted[call.root];
    if (!record) {
        unlink_one(length, link);
        return;
    }
    int result = (length ? GC_register_long_link : GC_general_register_disappearing_link)(
        (void **)&links[length][link], reveal(record->address));
    REQUIRE(result == (links[length][link] != 0 ? GC_DUPLICATE : GC_SUCCESS));
    links[length][link] = link_targets[length][link] = record->serial;
}

static void call_move_link(struct call call)
{
    size_t length = call.second % 2, from = call.root, to = call.first % LINKS;
    uintptr_t *row = links[length];
    int result = (length ? GC_move_long_link : GC_move_disappearing_link)((void **)&row[from],
                                                                          (void **)&row[to]);
    REQUIRE(result == (row[from] == 0               ? GC_NOT_FOUND
                       : row[to] != 0 && to != from ? GC_DUPLICATE
                                                    : GC_SUCCESS));
    if (result == GC_SUCCESS && to != from) {
        row[to] = link_targets[length][to] = row[from];
        row[from] = link_targets[length][from] = 0;
    }
}

/* Removes all that refers to an object which is about to move or go. */
static void isolate(struct record *record)
{
    if (record->has_finalizer)
        set_finalizer(record, false, true);
    for (size_t length = 0; length < 2; length++)
        for (size_t link = 0; link < LINKS; link++)
            if (link_targets[length][link] == record->serial)
                unlink_one(length, link);
    for (struct record *parent = records; parent < records + RECORDS; parent++)
        if (parent->child == record)
            set_child(parent, NULL);
    for (size_t root = 0; root < ROOTS; root++)
        if (rooted[root] == record)
            set_root(root, NULL, 0);
}

static void free_object(struct record *record)
{
    void *object = reveal(record->address);
    check(record, record->size);
    isolate(record);
    *record = (struct record){0};
    GC_free(object);
}

static void call_free(struct call call)
{
    if (rooted[call.root])
        free_object(rooted[call.root]);
}

static void call_realloc(struct call call)
{
    struct record *record = rooted[call.root];
    size_t size = size_of(call);
    if (!record || size < sizeof(void *) || record->size < sizeof(void *))
        return;
    isolate(record);
    set_root(call.root, record, 0);
    char *object = GC_realloc(reveal(record->address), size);
    REQUIRE(object ? size <= MIB : may_be_refused(size));
    if (!object)
        return;
    record->address = hide(object);
    set_root(call.root, record, 0);
    check(record, size < record->size ? size : record->size);
    if (record->kind->is_scanned && size > record->size)
        REQUIRE(is_filled(object + record->size, 0, size - record->size));
    record->size = size;
    fill(record);
}

static unsigned questions_left;

static int GC_CALLBACK stop_soon(void)
{
    return questions_left-- == 0;
}

static void call_collect(struct call call)
{
    GC_word before = GC_get_gc_no();
    questions_left = call.second % 4;
    if (call.first % 4 == 0)
        REQUIRE(GC_try_to_collect(stop_soon) == (GC_get_gc_no() > before));
    else
        (call.first % 4 == 1 ? GC_gcollect_and_unmap : GC_gcollect)();
    REQUIRE(call.first % 4 == 0 || (GC_get_gc_no() > before) == (disabled == 0));
    check_all();
}

static void call_collect_a_little(struct call call)
{
    if (call.first % 2)
        GC_start_incremental_collection();
    GC_collect_a_little();
}

static void call_disable_or_enable(struct call call)
{
    if (call.first % 4 == 0 && disabled < MOST_DISABLED) {
        GC_disable();
        disabled++;
    } else if (disabled > 0) {
        GC_enable();
        disabled--;
    }
    REQUIRE(GC_is_disabled() == (disabled > 0));
}

static void call_limit_heap(struct call call)
{
    heap_is_limited = call.first % 2;
    GC_set_max_heap_size(heap_is_limited ? GC_get_heap_size() + 8 * KIB * call.second + 1 : 0);
}

static void call_invoke_finalizers(struct call call)
{
    GC_set_finalize_on_demand(call.first % 2);
    GC_invoke_finalizers();
    REQUIRE(!GC_should_invoke_finalizers());
}

static void (*const calls[])(struct call call) = {
    call_malloc,
    call_malloc,
    call_malloc,
    call_memalign,
    call_realloc,
    call_free,
    drop,
    point_inside,
    give_child,
    descend,
    call_register_finalizer,
    call_register_link,
    call_move_link,
    call_collect,
    call_collect_a_little,
    call_disable_or_enable,
    call_limit_heap,
    call_invoke_finalizers,
};

static int GC_CALLBACK holds_static_roots(const char *name UNUSED, void *start, size_t size)
{
    return (uintptr_t)static_roots - (uintptr_t)start < size;
}

/* libFuzzer has some 20 MB of tables, which every pause would read. */
static void exclude_other_statics(void)
{
    extern char etext[], end[];
    GC_register_has_static_roots_callback(holds_static_roots);
    GC_exclude_static_roots(etext, static_roots);
    GC_exclude_static_roots(static_roots + STATIC_ROOTS, end);
}

static void start(void)
{
    GC_INIT();
    exclude_other_statics();
    GC_set_warn_proc(GC_ignore_warn_proc);
    added_roots = unscanned_memory((ROOTS - STATIC_ROOTS) * sizeof *added_roots);
    GC_add_roots(added_roots, added_roots + ROOTS - STATIC_ROOTS);
}

/* What all the inputs have dropped must go, or it would mount up. */
static void clear_away(void)
{
    check_all();
    for (; disabled > 0; disabled--)
        GC_enable();
    call_limit_heap((struct call){0});
    for (struct record *record = records; record < records + RECORDS; record++)
        if (record->serial != 0 && !record->kind->is_collected)
            free_object(record);
    for (size_t root = 0; root < ROOTS; root++)
        set_root(root, NULL, 0);
    forget_unreachable();
    for (size_t link = 0; link < LINKS; link++) {
        unlink_one(0, link);
        unlink_one(1, link);
    }
    collect();
    GC_invoke_finalizers();
    REQUIRE(GC_get_memory_use() < 32 * MIB);
}

void fuzz_calls(const char *input, size_t size)
{
    if (!added_roots)
        start();
    for (const uint8_t *next = (const uint8_t *)input; size >= CALL_BYTES; size -= CALL_BYTES) {
        calls[next[0] % LENGTH(calls)]((struct call){next[1] % ROOTS, next[2], next[3]});
        forget_unreachable();
        next += CALL_BYTES;
    }
    clear_away();
}
