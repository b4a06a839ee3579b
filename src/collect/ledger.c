/* A link is two more than an index, so that a tag can also say "last" and "not on the list". An
 * entry that is removed stays on the list, vacant, until the next review. */
#include "src/collect/ledger.h"

enum { NOT_LISTED, LAST, FIRST_LINK };

static void list(struct ledger *ledger, struct table_entry *entry, size_t index)
{
    entry->tag = ledger->unsettled == NOT_LISTED ? LAST : ledger->unsettled;
    ledger->unsettled = (uint32_t)index + FIRST_LINK;
}

void ledger_unsettle(struct ledger *ledger, struct table_entry *entry)
{
    size_t index = table_index(&ledger->table, entry);
    if (entry->tag == NOT_LISTED && index >= ledger->unexamined)
        list(ledger, entry, index);
}

void ledger_reopen(struct ledger *ledger)
{
    table_compact(&ledger->table);
    ledger->unsettled = NOT_LISTED;
    ledger->unexamined = ledger->table.entries.count;
}

bool ledger_examine(struct ledger *ledger, ledger_judge *judge, size_t count)
{
    if (ledger->unexamined == 0)
        return false;
    for (; count > 0 && ledger->unexamined > 0; count--) {
        size_t index = --ledger->unexamined;
        struct table_entry *entry = table_at(&ledger->table, index);
        entry->tag = NOT_LISTED;
        if (entry->key != 0 && judge(ledger, entry))
            list(ledger, entry, index);
    }
    return true;
}

void ledger_review(struct ledger *ledger, ledger_judge *judge)
{
    uint32_t *link = &ledger->unsettled;
    while (*link >= FIRST_LINK) {
        struct table_entry *entry = table_at(&ledger->table, *link - FIRST_LINK);
        if (entry->key != 0 && judge(ledger, entry)) {
            link = &entry->tag;
        } else {
            *link = entry->tag;
            entry->tag = NOT_LISTED;
        }
    }
}
