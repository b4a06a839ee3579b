/* A table of registrations, such as finalizers or links, that a pause need not read in full.
 *
 * An entry is settled once its objects are marked, and stays so until the marks are cleared. The
 * others are on a list, or have not been reached by the cursor yet. A minor cycle looks only at the
 * list, and a concurrent one moves the cursor between pauses.
 *
 * Everything here needs the heap lock. */
#ifndef SRC_COLLECT_LEDGER_H
#define SRC_COLLECT_LEDGER_H

#include "src/base/table.h"

struct ledger {
    struct table table; /* an entry's tag is its place in the list */
    uint32_t unsettled; /* the head of the list */
    size_t unexamined;  /* how many entries, from index 0, the cursor has yet to reach */
};

/* Returns whether the entry is still unsettled. It may remove the entry. */
typedef bool ledger_judge(struct ledger *ledger, struct table_entry *entry);

/* For an entry that is new, or has changed. */
void ledger_unsettle(struct ledger *ledger, struct table_entry *entry);

/* The marks have been cleared. */
void ledger_reopen(struct ledger *ledger);

/* Moves the cursor over `count` entries at most. Returns whether there were any. */
bool ledger_examine(struct ledger *ledger, ledger_judge *judge, size_t count);

/* Judges each entry on the list. */
void ledger_review(struct ledger *ledger, ledger_judge *judge);

static inline size_t ledger_bytes(const struct ledger *ledger)
{
    return ledger->table.count * (ledger->table.entry_size + 3 * sizeof *ledger->table.buckets);
}

#endif
