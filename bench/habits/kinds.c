/* Objects of the less common kinds, and those that the program looks after itself. */
#include "bench/habits/habits.h"

#include <gc/gc_mark.h>
#include <gc/gc_typed.h>

typedef struct Record {
    struct Record *left, *right;
    size_t size;
    double figures[5];
} Record;

static Record *build(Record *(*make)(void), size_t size)
{
    if (size == 0)
        return NULL;
    Record *record = make();
    record->size = size;
    record->left = build(make, size / 2);
    record->right = build(make, size - 1 - size / 2);
    return record;
}

static size_t count(const Record *record)
{
    if (record == NULL)
        return 0;
    size_t size = 1 + count(record->left) + count(record->right);
    require(size == record->size, "a tree has as many records as it was built with");
    return size;
}

/* A forest whose trees are replaced at random. */
static uint64_t replant(Record *(*make)(void), double scale)
{
    Random random = {6};
    const size_t trees = scaled(3000, scale);
    Record **forest = GC_MALLOC(trees * sizeof *forest);
    uint64_t checksum = 0;
    for (size_t step = scaled(50000, scale); step > 0; step--) {
        Record **tree = &forest[random_below(&random, trees)];
        checksum = mix(checksum, count(*tree));
        *tree = build(make, 1 + random_below(&random, 200));
    }
    return checksum;
}

static GC_descr layout;

static Record *make_typed(void)
{
    return GC_MALLOC_EXPLICITLY_TYPED(sizeof(Record), layout);
}

uint64_t run_typed(double scale)
{
    GC_word pointers[GC_BITMAP_SIZE(Record)] = {0};
    GC_set_bit(pointers, GC_WORD_OFFSET(Record, left));
    GC_set_bit(pointers, GC_WORD_OFFSET(Record, right));
    layout = GC_make_descriptor(pointers, GC_WORD_LEN(Record));
    return replant(make_typed, scale);
}

static int own_kind;

static struct GC_ms_entry *mark_record(GC_word *object, struct GC_ms_entry *top,
                                       struct GC_ms_entry *limit, GC_word environment)
{
    (void)environment;
    Record *record = (Record *)object;
    top = GC_MARK_AND_PUSH(record->left, top, limit, (void **)&record->left);
    return GC_MARK_AND_PUSH(record->right, top, limit, (void **)&record->right);
}

static Record *make_own(void)
{
    return GC_generic_malloc(sizeof(Record), own_kind);
}

uint64_t run_procedures(double scale)
{
    own_kind =
        (int)GC_new_kind(GC_new_free_list(), GC_MAKE_PROC(GC_new_proc(mark_record), 0), 0, 1);
    return replant(make_own, scale);
}

static Record *make_labelled(void)
{
    return GC_debug_malloc(sizeof(Record), GC_EXTRAS);
}

uint64_t run_debugging(double scale)
{
    return replant(make_labelled, scale / 2);
}

/* Handles, as a binding to another language keeps them, each holding a list. */
uint64_t run_uncollectable(double scale)
{
    Random random = {7};
    const size_t handles = scaled(200000, scale);
    Cell **table = calloc(handles, sizeof *table);
    require(table != NULL, "there is enough memory");
    uint64_t checksum = 0;
    for (size_t step = scaled(1500000, scale); step > 0; step--) {
        Cell **handle = &table[random_below(&random, handles)];
        if (*handle != NULL)
            checksum = mix(checksum, check_countdown((*handle)->next));
        GC_FREE(*handle);
        *handle = GC_MALLOC_UNCOLLECTABLE(sizeof(Cell));
        (*handle)->next = countdown(random_below(&random, 8));
    }
    free(table);
    return checksum;
}

/* A table of symbols that holds them weakly. Few stay in use. */
uint64_t run_weak(double scale)
{
    Random random = {8};
    const size_t names = scaled(400000, scale), used = scaled(40000, scale);
    Cell **symbols = memset(GC_MALLOC_ATOMIC(names * sizeof *symbols), 0, names * sizeof *symbols);
    Cell **in_use = GC_MALLOC(used * sizeof *in_use);
    uint64_t checksum = 0;
    for (size_t step = scaled(1500000, scale); step > 0; step--) {
        size_t name = random_below(&random, names);
        Cell *symbol = symbols[name];
        if (symbol == NULL) {
            symbols[name] = symbol = cons(name, countdown(3));
            GC_GENERAL_REGISTER_DISAPPEARING_LINK((void **)&symbols[name], symbol);
        }
        require(symbol->value == name, "a symbol keeps its name");
        in_use[random_below(&random, used)] = symbol;
        checksum = mix(checksum, check_countdown(countdown(4)));
    }
    return checksum;
}

/* A program that was written for malloc, and frees nine objects in ten. */
uint64_t run_freeing(double scale)
{
    Random random = {9};
    const size_t objects = scaled(100000, scale);
    Cell **live = GC_MALLOC(objects * sizeof *live);
    uint64_t checksum = 0;
    for (size_t step = scaled(4000000, scale); step > 0; step--) {
        size_t at = random_below(&random, step % 8 == 0 ? objects : (objects + 99) / 100);
        require(live[at] == NULL || live[at]->value == at, "an object keeps its value");
        if (step % 10 != 0)
            GC_FREE(live[at]);
        live[at] = GC_MALLOC(sizeof(Cell) + random_below(&random, 400));
        live[at]->value = at;
        checksum = mix(checksum, at);
    }
    return checksum;
}
