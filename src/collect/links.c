#include "src/collect/links.h"

#include "gc/gc.h"
#include "src/collect/ledger.h"
#include "src/heap/object.h"

struct link {
    struct table_entry place;
    uintptr_t target;
};

static struct ledger links[LINK_LENGTHS] = {
    {.table.entry_size = sizeof(struct link)},
    {.table.entry_size = sizeof(struct link)},
};

int links_register(enum link_length length, void **link, const void *target)
{
    struct ledger *ledger = &links[length];
    struct link *entry = table_find(&ledger->table, (uintptr_t)link);
    int result = entry != NULL ? GC_DUPLICATE : GC_SUCCESS;
    if (entry == NULL && (entry = table_add(&ledger->table, (uintptr_t)link)) == NULL)
        return GC_NO_MEMORY;
    entry->target = (uintptr_t)target;
    ledger_unsettle(ledger, &entry->place);
    return result;
}

int links_move(enum link_length length, void **link, void **new_link)
{
    struct table *table = &links[length].table;
    struct link *entry = table_find(table, (uintptr_t)link);
    if (entry == NULL)
        return GC_NOT_FOUND;
    if (link == new_link)
        return GC_SUCCESS;
    if (table_find(table, (uintptr_t)new_link) != NULL)
        return GC_DUPLICATE;
    /* The new entry takes the place that the old one vacates, so this cannot fail. */
    const void *target = (const void *)entry->target;
    table_remove(table, &entry->place);
    return links_register(length, new_link, target);
}

bool links_unregister(enum link_length length, void **link)
{
    struct table_entry *entry = table_find(&links[length].table, (uintptr_t)link);
    if (entry != NULL)
        table_remove(&links[length].table, entry);
    return entry != NULL;
}

size_t links_count(enum link_length length)
{
    return links[length].table.count;
}

size_t links_bytes(void)
{
    return ledger_bytes(&links[LINK_SHORT]) + ledger_bytes(&links[LINK_LONG]);
}

void links_reopen(void)
{
    ledger_reopen(&links[LINK_SHORT]);
    ledger_reopen(&links[LINK_LONG]);
}

static bool is_in_doubt(struct ledger *ledger, struct table_entry *entry)
{
    (void)ledger;
    return !survives(entry->key) || !survives(((const struct link *)entry)->target);
}

bool links_examine(size_t count)
{
    bool any = ledger_examine(&links[LINK_SHORT], is_in_doubt, count);
    return ledger_examine(&links[LINK_LONG], is_in_doubt, count) || any;
}

/* A holder that is unreachable may yet be seen by a finalizer, so it is cleared too. One that has
 * been freed is left alone. */
static bool clear_if_target_died(struct ledger *ledger, struct table_entry *entry)
{
    if (survives(((const struct link *)entry)->target))
        return !survives(entry->key);
    struct object holder;
    if (!heap_holds(entry->key) ||
        (object_find(entry->key, &holder) && !object_is_freed(holder.start)))
        *(void **)entry->key = NULL;
    table_remove(&ledger->table, entry);
    return false;
}

static bool drop_if_holder_died(struct ledger *ledger, struct table_entry *entry)
{
    if (survives(entry->key))
        return true;
    table_remove(&ledger->table, entry);
    return false;
}

static bool finish(struct ledger *ledger, struct table_entry *entry)
{
    return drop_if_holder_died(ledger, entry) && clear_if_target_died(ledger, entry);
}

void links_clear_short(void)
{
    ledger_review(&links[LINK_SHORT], clear_if_target_died);
    ledger_examine(&links[LINK_SHORT], clear_if_target_died, SIZE_MAX);
}

void links_finish(void)
{
    for (size_t length = 0; length < LINK_LENGTHS; length++) {
        ledger_review(&links[length], finish);
        ledger_examine(&links[length], finish, SIZE_MAX);
    }
}

static bool is_condemned(uintptr_t address)
{
    return heap_holds(address) && (*slot_at(address).state & heap_white()) != 0;
}

bool links_check(void)
{
    for (size_t length = 0; length < LINK_LENGTHS; length++) {
        for (size_t index = 0; index < links[length].table.entries.count; index++) {
            const struct link *link = (const void *)table_at(&links[length].table, index);
            if (link->place.key != 0 &&
                (is_condemned(link->place.key) || is_condemned(link->target)))
                return false;
        }
    }
    return true;
}
