/* Handles lie in groups, in a zone. A group is flagged when an object is stored in it, and every
 * pause leaves all objects old and all flags clear. */
#include "src/dotnet/handles.h"

#include "src/base/mutex.h"
#include "src/base/zone.h"
#include "src/dotnet/precise.h"
#include "src/dotnet/runtime.h"
#include "src/heap/object.h"

enum { GROUP_HANDLES = 64 };

struct handle {
    AO_t object;     /* the runtime reads it directly; 0 in a free handle */
    uintptr_t extra; /* the secondary of a dependent handle, or the next free handle */
    enum handle_type type;
    uint32_t group;
};

/* Preemptive threads create and destroy handles during a pause, and so do the runtime's callbacks.
 * So the pause takes the lock for each pass, and no longer. */
static struct mutex lock;
static struct zone table, changed;
static size_t handle_count;
static struct handle *free_handles;

void handles_start(void)
{
    zone_create(&table, 64);
    zone_create(&changed, 2048);
}

static uint8_t *flag_of(size_t group)
{
    return (uint8_t *)changed.start + group;
}

static void note_change(const struct handle *handle)
{
    if (!AO_char_load(flag_of(handle->group)))
        AO_char_store(flag_of(handle->group), true);
}

static struct handle *take_handle(void)
{
    struct handle *handle = free_handles;
    if (handle != NULL) {
        free_handles = (struct handle *)handle->extra;
        return handle;
    }
    size_t group = handle_count / GROUP_HANDLES;
    if (!zone_reach(&table, (handle_count + 1) * sizeof *handle) ||
        !zone_reach(&changed, group + 1))
        return NULL;
    handle = (struct handle *)table.start + handle_count++;
    handle->group = (uint32_t)group;
    return handle;
}

static bool is_known(enum handle_type type)
{
    return type <= HANDLE_PINNED || type == HANDLE_COUNTED || type == HANDLE_DEPENDENT ||
           type == HANDLE_WEAK_INTERIOR;
}

static struct handle *create_with_extra(UNUSED void *self, uintptr_t object, enum handle_type type,
                                        uintptr_t extra)
{
    if (!is_known(type))
        log_fatal("the .NET runtime made a handle of type %u, which is not supported", type);
    mutex_lock(&lock);
    struct handle *handle = take_handle();
    if (handle != NULL) {
        *handle = (struct handle){object, extra, type, handle->group};
        note_change(handle);
    }
    mutex_unlock(&lock);
    return handle;
}

static struct handle *create(void *self, uintptr_t object, enum handle_type type)
{
    return create_with_extra(self, object, type, 0);
}

static struct handle *create_on_heap(void *self, uintptr_t object, enum handle_type type,
                                     UNUSED int heap_number)
{
    return create(self, object, type);
}

static struct handle *create_dependent(void *self, uintptr_t primary, uintptr_t secondary)
{
    return create_with_extra(self, primary, HANDLE_DEPENDENT, secondary);
}

static struct handle *duplicate(void *self, struct handle *handle)
{
    return create(self, AO_load(&handle->object), HANDLE_STRONG);
}

static void destroy(UNUSED void *self, struct handle *handle)
{
    mutex_lock(&lock);
    *handle = (struct handle){0, (uintptr_t)free_handles, HANDLE_WEAK_SHORT, handle->group};
    free_handles = handle;
    mutex_unlock(&lock);
}

static void destroy_of_type(void *self, struct handle *handle, UNUSED enum handle_type type)
{
    destroy(self, handle);
}

static uintptr_t get_extra(UNUSED void *self, struct handle *handle)
{
    return AO_load(&handle->extra);
}

static void set_extra(UNUSED void *self, struct handle *handle, uintptr_t extra)
{
    note_change(handle);
    AO_store_release(&handle->extra, extra);
}

static void set_extra_of_type(void *self, struct handle *handle, UNUSED enum handle_type type,
                              uintptr_t extra)
{
    set_extra(self, handle, extra);
}

static void store(UNUSED void *self, struct handle *handle, uintptr_t object)
{
    note_change(handle);
    AO_store_release(&handle->object, object);
}

static uintptr_t exchange_if(UNUSED void *self, struct handle *handle, uintptr_t object,
                             uintptr_t expected)
{
    note_change(handle);
    return AO_fetch_compare_and_swap_full(&handle->object, expected, object);
}

static bool store_if_null(void *self, struct handle *handle, uintptr_t object)
{
    return exchange_if(self, handle, object, 0) == 0;
}

static enum handle_type get_type(UNUSED void *self, struct handle *handle)
{
    return handle->type;
}

static bool contains(UNUSED void *self, struct handle *handle)
{
    return range_holds(range_at(table.start, table.capacity), (uintptr_t)handle);
}

/* Returns whether any visit returned true. */
static ALWAYS_INLINE bool each_handle(bool changed_only, bool (*visit)(struct handle *handle))
{
    struct handle *all = (struct handle *)table.start;
    bool any = false;
    mutex_lock(&lock);
    for (size_t first = 0; first < handle_count; first += GROUP_HANDLES) {
        if (changed_only && !AO_char_load(flag_of(first / GROUP_HANDLES)))
            continue;
        for (size_t i = first, end = min_size(first + GROUP_HANDLES, handle_count); i < end; i++)
            any |= visit(&all[i]);
    }
    mutex_unlock(&lock);
    return any;
}

static bool mark_if_strong(struct handle *handle)
{
    uintptr_t object = AO_load(&handle->object);
    bool strong = handle->type == HANDLE_STRONG || handle->type == HANDLE_PINNED ||
                  (handle->type == HANDLE_COUNTED && !survives(object) &&
                   runtime->methods->RefCountedHandleCallbacks(runtime, object));
    if (strong)
        precise_mark(object);
    return strong;
}

void handles_mark_strong(bool minor)
{
    each_handle(minor, mark_if_strong);
}

static bool mark_if_dependent(struct handle *handle)
{
    uintptr_t primary = AO_load(&handle->object);
    bool due = handle->type == HANDLE_DEPENDENT && primary != 0 && survives(primary) &&
               !survives(handle->extra);
    if (due)
        precise_mark(handle->extra);
    return due;
}

bool handles_mark_dependents(bool minor)
{
    return each_handle(minor, mark_if_dependent);
}

static bool clear_if_dead(struct handle *handle)
{
    uintptr_t object = AO_load(&handle->object);
    bool dead = !survives(object);
    if (dead)
        AO_store(&handle->object, 0);
    if (handle->type == HANDLE_DEPENDENT && (dead || object == 0))
        handle->extra = 0;
    return dead;
}

static bool clear_if_short(struct handle *handle)
{
    return handle->type == HANDLE_WEAK_SHORT && clear_if_dead(handle);
}

void handles_clear_short(bool minor)
{
    each_handle(minor, clear_if_short);
}

/* A thread that runs meanwhile is preemptive, so it stores no object, and its flag may be lost. */
void handles_clear_long(bool minor)
{
    each_handle(minor, clear_if_dead);
    mutex_lock(&lock);
    for (size_t group = 0; group * GROUP_HANDLES < handle_count; group++)
        AO_char_store(flag_of(group), false);
    mutex_unlock(&lock);
}

static bool dangles(struct handle *handle)
{
    return !survives(AO_load(&handle->object)) ||
           (handle->type == HANDLE_DEPENDENT && !survives(handle->extra));
}

bool handles_check(void)
{
    return !each_handle(false, dangles);
}

UNSUPPORTED(CreateHandleStore)
UNSUPPORTED(DestroyHandleStore)
UNSUPPORTED(TraceRefCountedHandles)

static const struct handle_store_methods store_methods = {
    .Uproot = runtime_ignore,
    .ContainsHandle = contains,
    .CreateHandleOfType = create,
    .CreateHandleOfTypeOnHeap = create_on_heap,
    .CreateHandleWithExtraInfo = create_with_extra,
    .CreateDependentHandle = create_dependent,
    .Destructor = runtime_ignore,
    .DeletingDestructor = runtime_ignore,
};

static const struct handle_store *global_store(UNUSED void *self)
{
    static const struct handle_store only = {&store_methods};
    return &only;
}

static bool is_started(UNUSED void *self)
{
    return table.capacity != 0;
}

static const struct handle_manager_methods manager_methods = {
    .Initialize = is_started,
    .Shutdown = runtime_ignore,
    .GetGlobalHandleStore = global_store,
    .CreateHandleStore = unsupported_CreateHandleStore,
    .DestroyHandleStore = unsupported_DestroyHandleStore,
    .CreateGlobalHandleOfType = create,
    .CreateDuplicateHandle = duplicate,
    .DestroyHandleOfType = destroy_of_type,
    .DestroyHandleOfUnknownType = destroy,
    .SetExtraInfoForHandle = set_extra_of_type,
    .GetExtraInfoFromHandle = get_extra,
    .StoreObjectInHandle = store,
    .StoreObjectInHandleIfNull = store_if_null,
    .SetDependentHandleSecondary = set_extra,
    .GetDependentHandleSecondary = get_extra,
    .InterlockedCompareExchangeObjectInHandle = exchange_if,
    .HandleFetchType = get_type,
    .TraceRefCountedHandles = unsupported_TraceRefCountedHandles,
};

const struct handle_manager handle_manager = {&manager_methods};
