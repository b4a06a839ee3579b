/* The thread-local data that MinGW builds on the slots of TlsAlloc:
 *
 *   keys       of winpthreads, in a table in its record of the thread, which a slot points to
 *   variables  that GCC emulates, each on the heap, in a table that a slot or a key points to
 *
 * Nothing says which slot is whose, so both are known by their shape. Both tables grow by realloc,
 * and until its result is stored only the thread's registers and innermost frames lead to them. */
#include "os/windows/images.h"
#include "os/windows/locals.h"

enum {
    MOST_KEYS = 1 << 20,
    MOST_VARIABLES = 1 << 20,
    FIRST_VARIABLES = 32, /* a thread's first table has room for these at least */
};

/* The start of winpthreads' struct _pthread_v. */
struct pthread_record {
    uintptr_t before_keys[9];
    uint32_t key_count;
    uintptr_t keys;
    uintptr_t after_keys[2];
    uintptr_t keys_are_unlocked;
    DWORD thread_id;
};

/* libgcc's __emutls_array. The word before a variable is the address that malloc gave for it. */
struct emulated_array {
    size_t count;
    uintptr_t variables[];
};

/* libgcc's __emutls_object, which the compiler puts in the image's data for each variable. */
struct emulated_control {
    size_t bytes;
    size_t alignment;
    size_t number; /* its place in every thread's array, from 1 */
    uintptr_t initial_value;
};

typedef void word_visitor(struct locals_walk *walk, uintptr_t word, const void *context);

static void each_word_in(struct range range, struct locals_walk *walk, word_visitor *visit,
                         const void *context)
{
    for (range = range_shrink(range, sizeof(uintptr_t)); !range_is_empty(range);
         range.start += sizeof(uintptr_t))
        visit(walk, *(const uintptr_t *)range.start, context);
}

/* Visits the words in the thread's registers and innermost frames. */
static void each_word_in_hand(struct locals_walk *walk, word_visitor *visit, const void *context)
{
    each_word_in(walk->registers, walk, visit, context);
    each_word_in(walk->innermost_frames, walk, visit, context);
}

/* Visits the initialized data of an image. Every image that MinGW links has a .tls section. */
static void each_home_of_controls(const struct image *image, range_visitor *visit, void *context)
{
    if (image_locals(image) != NULL)
        image_each_data(image, true, visit, context);
}

static bool is_control(const struct emulated_control *control, const struct image *image)
{
    return control->alignment != 0 && (control->alignment & (control->alignment - 1)) == 0 &&
           (control->initial_value == 0 || range_holds(image_range(image), control->initial_value));
}

struct control_search {
    struct locals_walk *walk;
    const struct emulated_array *array;
    const struct image *image;
    struct range data;
};

static void visit_variables_named_in(struct range data, void *context)
{
    const struct control_search *search = context;
    const struct emulated_array *array = search->array;
    const size_t count = array->count;
    if (count > MOST_VARIABLES ||
        !may_be_heap(search->walk, (uintptr_t)array, (1 + count) * sizeof(uintptr_t)))
        return;
    for (; data.start + sizeof(struct emulated_control) <= data.end;
         data.start += sizeof(uintptr_t)) {
        const struct emulated_control control = *(const struct emulated_control *)data.start;
        if (control.number - 1 < count && is_control(&control, search->image))
            visit_if_heap(search->walk, array->variables[control.number - 1], control.bytes);
    }
}

/* Only a variable's control has its size. */
static void visit_variables_of(const struct image *image, void *context)
{
    struct control_search *search = context;
    search->image = image;
    each_home_of_controls(image, visit_variables_named_in, search);
}

static bool is_variable(struct locals_walk *walk, uintptr_t variable)
{
    uintptr_t before = variable - sizeof(uintptr_t);
    if (!may_be_heap(walk, before, sizeof(uintptr_t)))
        return false;
    uintptr_t padding = before - *(const uintptr_t *)before, alignment = variable & -variable;
    return padding < alignment && padding < LOWEST_ADDRESS;
}

/* The first variable decides, which spares most other things a search of the images. */
static bool is_emulated_array(struct locals_walk *walk, uintptr_t address)
{
    const struct emulated_array *array = (const void *)address;
    if (!may_be_heap(walk, address, sizeof *array))
        return false;
    const size_t count = array->count;
    if (count > MOST_VARIABLES || !may_be_heap(walk, address, (1 + count) * sizeof(uintptr_t)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (array->variables[i] != 0)
            return is_variable(walk, array->variables[i]);
    return false;
}

static void follow_to_variables(struct locals_walk *walk, uintptr_t address, const void *context)
{
    (void)context;
    struct control_search search = {.walk = walk, .array = (const void *)address};
    if (is_emulated_array(walk, address))
        walk->unsettled |= !images_each(visit_variables_of, &search);
}

static void visit_keys(struct locals_walk *walk, uintptr_t address, const void *context)
{
    const struct pthread_record *record = context;
    struct range keys = range_at(address, record->key_count * sizeof(uintptr_t));
    if (range_is_empty(keys) || !may_be_heap(walk, address, range_size(keys)))
        return;
    walk->visit(keys, walk->context);
    each_word_in(keys, walk, follow_to_variables, NULL);
}

static void follow_to_keys(struct locals_walk *walk, uintptr_t address)
{
    if (!may_be_heap(walk, address, sizeof(struct pthread_record)))
        return;
    const struct pthread_record record = *(const struct pthread_record *)address;
    if (record.thread_id != walk->thread->id || record.key_count > MOST_KEYS)
        return;
    visit_keys(walk, record.keys, &record);
    if (!record.keys_are_unlocked)
        each_word_in_hand(walk, visit_keys, &record);
}

void mingw_follow_slot(struct locals_walk *walk, uintptr_t value)
{
    follow_to_keys(walk, value);
    follow_to_variables(walk, value, NULL);
}

static void note_late_control(struct locals_walk *walk, uintptr_t word, const void *context)
{
    const struct control_search *search = context;
    const struct emulated_control *control = (const void *)word;
    if (range_holds(search->data, word) && search->data.end - word >= sizeof *control &&
        word % sizeof word == 0)
        walk->may_move_variables |= control->number > FIRST_VARIABLES &&
                                    control->number <= MOST_VARIABLES &&
                                    is_control(control, search->image);
}

static void seek_late_control_in(struct range data, void *context)
{
    struct control_search *search = context;
    search->data = data;
    each_word_in_hand(search->walk, note_late_control, search);
}

static void seek_late_control(const struct image *image, void *walk)
{
    each_home_of_controls(image, seek_late_control_in,
                          &(struct control_search){.walk = walk, .image = image});
}

/* The thread has in hand the control of the variable that did not fit, and few ever do. */
void mingw_visit_moving_variables(struct locals_walk *walk)
{
    walk->unsettled |= !images_each(seek_late_control, walk);
    if (walk->may_move_variables)
        each_word_in_hand(walk, follow_to_variables, NULL);
}
