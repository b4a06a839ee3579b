#include "src/collect/finalizers.h"

#include "os/sync.h"
#include "src/base/client.h"
#include "src/collect/ledger.h"
#include "src/mark/team.h"

struct registration {
    struct table_entry object;
    struct finalizer finalizer;
    enum finalizer_order order;
};

static struct ledger registrations = {.table.entry_size = sizeof(struct registration)};
static bool any_unreachable_order;

static struct {
    bool found;
    bool reported;
    GC_word hidden_object; /* hidden, since static data is a root */
} ordering_cycle;

bool finalizers_register(uintptr_t object, struct finalizer finalizer, enum finalizer_order order,
                         struct finalizer *old)
{
    struct registration *entry = table_find(&registrations.table, object);
    *old = entry != NULL ? entry->finalizer : (struct finalizer){0};
    if (finalizer.procedure == NULL) {
        if (entry != NULL)
            table_remove(&registrations.table, &entry->object);
        return true;
    }
    if (entry == NULL && (entry = table_add(&registrations.table, object)) == NULL)
        return false;
    entry->finalizer = finalizer;
    entry->order = order;
    any_unreachable_order |= order == ORDER_UNREACHABLE;
    ledger_unsettle(&registrations, &entry->object);
    return true;
}

size_t finalizers_count(void)
{
    return registrations.table.count;
}

size_t finalizers_bytes(void)
{
    return ledger_bytes(&registrations) +
           registrations.table.count * sizeof(struct ready_finalizer);
}

void finalizers_each(void (*visit)(uintptr_t object, void *context), void *context)
{
    for (size_t index = 0; index < registrations.table.entries.count; index++)
        if (table_at(&registrations.table, index)->key != 0)
            visit(table_at(&registrations.table, index)->key, context);
}

/* With no memory for the queue, the object just waits for a later cycle. */
static bool enqueue(struct registration *entry)
{
    if (!finalizer_queue_add((struct ready_finalizer){(void *)entry->object.key, entry->finalizer}))
        return false;
    table_remove(&registrations.table, &entry->object);
    return true;
}

bool finalizers_queue_all(void)
{
    bool any = false;
    for (size_t index = 0; index < registrations.table.entries.count; index++) {
        struct registration *entry = (void *)table_at(&registrations.table, index);
        any |= entry->object.key != 0 && enqueue(entry);
    }
    return any;
}

void finalizers_reopen(void)
{
    ledger_reopen(&registrations);
}

static bool mark_data(struct ledger *ledger, struct table_entry *entry)
{
    (void)ledger;
    uintptr_t data = (uintptr_t)((const struct registration *)entry)->finalizer.data;
    if (heap_holds(data))
        marker_mark_word(team_lead(), data, true);
    return !survives(entry->key);
}

bool finalizers_examine(size_t count)
{
    return ledger_examine(&registrations, mark_data, count);
}

void finalizers_mark_data(void)
{
    ledger_review(&registrations, mark_data);
    finalizers_examine(SIZE_MAX);
}

/* Marks what one object points to, but never that object. */
struct selfless_scanner {
    struct scanner scanner;
    struct range self;
};

static void mark_unless_self(struct scanner *scanner, uintptr_t word)
{
    if (!range_holds(((const struct selfless_scanner *)scanner)->self, word))
        marker_mark_word(team_lead(), word, false);
}

static void mark_range_unless_self(struct scanner *scanner, struct range range)
{
    for (; range.start + WORD_BYTES <= range.end; range.start += WORD_BYTES)
        mark_unless_self(scanner, *(const uintptr_t *)range.start);
}

static void mark_referents(const struct object *object, bool except_itself)
{
    if (heap.blocks[object->span].scan == SCAN_NOTHING)
        return;
    struct selfless_scanner selfless = {{mark_unless_self, mark_range_unless_self},
                                        object_range(object)};
    scan_object(except_itself ? &selfless.scanner : &team_lead()->scanner, object);
    team_work_alone();
}

/* What a dead object with an ordered finalizer can reach is marked, and so must wait its turn. */
static bool hold_back_referents(struct ledger *ledger, struct table_entry *entry)
{
    struct object object;
    if (survives(entry->key))
        return false;
    if (!object_find(entry->key, &object)) {
        table_remove(&ledger->table, entry);
        return false;
    }
    enum finalizer_order order = ((const struct registration *)entry)->order;
    if (order != ORDER_NONE)
        mark_referents(&object, order == ORDER_IGNORE_SELF);
    if (!ordering_cycle.found && survives(entry->key)) {
        ordering_cycle.found = true;
        ordering_cycle.hidden_object = GC_HIDE_POINTER(entry->key);
    }
    return true;
}

static bool queue_unless_marked(struct table_entry *entry)
{
    uintptr_t object = entry->key;
    if (survives(object))
        return false;
    if (object_is_freed(object))
        table_remove(&registrations.table, entry);
    else if (!enqueue((struct registration *)entry))
        return true;
    else if (client.on_finalizable != NULL)
        client.on_finalizable((void *)object);
    return false;
}

static bool queue_first_round(struct ledger *ledger, struct table_entry *entry)
{
    (void)ledger;
    bool waits = ((const struct registration *)entry)->order == ORDER_UNREACHABLE;
    return waits || queue_unless_marked(entry);
}

static bool queue_second_round(struct ledger *ledger, struct table_entry *entry)
{
    (void)ledger;
    return queue_unless_marked(entry);
}

static bool keep_for_later(struct ledger *ledger, struct table_entry *entry)
{
    (void)ledger;
    marker_mark_word(team_lead(), entry->key, true);
    return false;
}

static void queue_and_revive(ledger_judge *judge)
{
    size_t first = finalizer_queue_length();
    ledger_review(&registrations, judge);
    for (size_t index = first; index < finalizer_queue_length(); index++)
        marker_mark_word(team_lead(), finalizer_queue_object(index), true);
    team_work_until(OS_FOREVER);
}

void finalizers_queue_dead(void)
{
    finalizer_queue_note_cycle();
    if (registrations.table.count == 0)
        return;
    ledger_review(&registrations, hold_back_referents);
    queue_and_revive(queue_first_round);
    if (any_unreachable_order)
        queue_and_revive(queue_second_round);
    ledger_review(&registrations, keep_for_later);
    team_work_until(OS_FOREVER);
}

void finalizers_warn_of_cycles(void)
{
    static char format[] = "gleaner: object %#zx is on a cycle of objects with ordered finalizers, "
                           "which will never run\n";
    if (ordering_cycle.found && !ordering_cycle.reported) {
        ordering_cycle.reported = true;
        client.warn(format, ~ordering_cycle.hidden_object);
    }
}

void finalizers_show_survivors(struct scanner *scanner)
{
    for (size_t index = 0; index < registrations.table.entries.count; index++) {
        const struct registration *entry = (const void *)table_at(&registrations.table, index);
        if (entry->object.key != 0) {
            scanner->word(scanner, entry->object.key);
            scanner->word(scanner, (uintptr_t)entry->finalizer.data);
        }
    }
    for (size_t index = 0; index < finalizer_queue_length(); index++)
        scanner->word(scanner, finalizer_queue_object(index));
}
