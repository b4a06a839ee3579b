/* A ledger shows a judge every entry that is unsettled, and no other. */
#include "tests/unit/unit.h"

#include "src/collect/ledger.h"

enum { KEYS = 6000 };

static struct ledger ledger = {.table = {.entry_size = sizeof(struct table_entry)}};
static bool unsettled[KEYS];
static unsigned hearings[KEYS];

static struct table_entry *entry_of(size_t number)
{
    return table_find(&ledger.table, (number + 1) * 16);
}

static bool judge_at_random(struct ledger *own, struct table_entry *entry)
{
    size_t number = entry->key / 16 - 1, verdict = random_below(8);
    REQUIRE(own == &ledger && unsettled[number]);
    hearings[number]++;
    if (verdict == 0)
        table_remove(&own->table, entry);
    return unsettled[number] = verdict > 3;
}

static void change_an_entry(bool may_add)
{
    size_t number = random_below(KEYS);
    struct table_entry *entry = entry_of(number);
    unsettled[number] = may_add && random_below(4) != 0;
    if (unsettled[number])
        ledger_unsettle(&ledger,
                        entry != NULL ? entry : table_add(&ledger.table, (number + 1) * 16));
    else if (entry != NULL)
        table_remove(&ledger.table, entry);
}

static void check_review(void)
{
    static bool due[KEYS];
    memcpy(due, unsettled, sizeof due);
    memset(hearings, 0, sizeof hearings);
    ledger_review(&ledger, judge_at_random);
    for (size_t number = 0; number < KEYS; number++)
        REQUIRE(hearings[number] == due[number]);
}

/* Entries change while the cursor moves, as in a concurrent cycle. */
static void reopen_and_examine(void)
{
    ledger_reopen(&ledger);
    for (size_t number = 0; number < KEYS; number++)
        unsettled[number] = entry_of(number) != NULL;
    while (ledger_examine(&ledger, judge_at_random, 1 + random_below(100)))
        change_an_entry(true);
}

START_TEST(hears_each_unsettled_entry_once)
{
    for (int round = 0; round < 120; round++) {
        /* It fills and empties, so that it is compacted too. */
        bool filling = round / 20 % 2 == 0;
        for (int changes = 0; changes < 2000; changes++)
            change_an_entry(filling);
        if (random_below(4) == 0)
            reopen_and_examine();
        check_review();
    }
}

void add_ledger_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_collector, NULL);
    tcase_add_test(tests, hears_each_unsettled_entry_once);
}
