/* The allocators that GC_DEBUG selects. They label each object with its call site, and guard its
 * end. The guard is checked when the object is freed or resized, and at every collection. */
#include "gc/gc_gcj.h"
#include "src/alloc/allocate.h"
#include "src/alloc/free.h"
#include "src/api/entry.h"
#include "src/collect/pause.h"
#include "src/heap/label.h"

size_t GC_debug_header_size = sizeof(struct label);

size_t GC_get_debug_header_size(void)
{
    return sizeof(struct label);
}

static uint8_t *guard_of(struct label *label)
{
    return (uint8_t *)(label + 1) + label->bytes;
}

/* The guard is mended, so that each overrun is reported once. */
static void check_guard(struct label *label)
{
    uint8_t intact[GUARD_BYTES];
    memset(intact, GUARD_FILL, sizeof intact);
    if (memcmp(guard_of(label), intact, sizeof intact) == 0)
        return;
    log_problem("the program wrote past the end of %p, %zu bytes from %s:%d", (void *)(label + 1),
                label->bytes, label->file, (int)label->line);
    memcpy(guard_of(label), intact, sizeof intact);
}

static void check_if_labelled(const struct object *object, void *context)
{
    (void)context;
    struct label *label = label_of(object);
    if (label != NULL)
        check_guard(label);
}

/* A slot that is not zeroed would pass its label on to whatever is allocated there next. */
static void check_and_unseal(const struct object *object, void *context)
{
    check_if_labelled(object, context);
    if (label_of(object) != NULL && !GC_find_leak && kinds[object->kind].disclaim == NULL)
        label_of(object)->seal = 0;
}

static void check_all_guards(void)
{
    heap_each_object(heap.black, check_if_labelled, NULL);
    heap_each_object(heap_white(), check_and_unseal, NULL);
}

static void start_debugging(void)
{
    static struct pause_observer observer = {.after_finalization = check_all_guards};
    static volatile unsigned started;
    if (LIKELY(AO_int_load_acquire(&started)))
        return;
    api_lock_attached();
    if (!started) {
        GC_register_displacement(sizeof(struct label));
        pause_add_observer(&observer);
        AO_int_store_release(&started, true);
    }
    heap_unlock();
}

static void *allocate_labelled(size_t size, unsigned kind, GC_EXTRA_PARAMS)
{
    start_debugging();
    struct label *label = allocate(saturating_add(size, sizeof *label + GUARD_BYTES), kind);
    if (label == NULL)
        return NULL;
    *label = (struct label){file != NULL ? file : "unknown", line, size, 0};
    memset(guard_of(label), GUARD_FILL, GUARD_BYTES);
    AO_store_release(&label->seal, label_seal(label));
    return label + 1;
}

void *GC_debug_malloc(size_t size, GC_EXTRA_PARAMS)
{
    return allocate_labelled(size, KIND_NORMAL, file, line);
}

void *GC_debug_malloc_atomic(size_t size, GC_EXTRA_PARAMS)
{
    return allocate_labelled(size, KIND_POINTER_FREE, file, line);
}

void *GC_debug_malloc_uncollectable(size_t size, GC_EXTRA_PARAMS)
{
    return allocate_labelled(size, KIND_UNCOLLECTABLE, file, line);
}

void *GC_debug_malloc_atomic_uncollectable(size_t size, GC_EXTRA_PARAMS)
{
    return allocate_labelled(size, KIND_POINTER_FREE_UNCOLLECTABLE, file, line);
}

void *GC_debug_malloc_ignore_off_page(size_t size, GC_EXTRA_PARAMS)
{
    return GC_debug_malloc(size, file, line);
}

void *GC_debug_malloc_atomic_ignore_off_page(size_t size, GC_EXTRA_PARAMS)
{
    return GC_debug_malloc_atomic(size, file, line);
}

void *GC_debug_malloc_stubborn(size_t size, GC_EXTRA_PARAMS)
{
    return GC_debug_malloc(size, file, line);
}

void *GC_debug_malloc_replacement(size_t size)
{
    return GC_debug_malloc(size, NULL, 0);
}

void *GC_debug_generic_or_special_malloc(size_t size, int kind, GC_EXTRA_PARAMS)
{
    return allocate_labelled(size, api_kind(kind, __func__), file, line);
}

void *GC_debug_gcj_malloc(size_t size, void *type, GC_EXTRA_PARAMS)
{
    if (GC_gcj_debug_kind == 0)
        log_fatal("%s: call GC_init_gcj_malloc first", __func__);
    void **object =
        allocate_labelled(max_size(size, sizeof type), (unsigned)GC_gcj_debug_kind, file, line);
    if (object != NULL)
        *object = type;
    return object;
}

char *GC_debug_strndup(const char *string, size_t limit, GC_EXTRA_PARAMS)
{
    const char *end = memchr(string, '\0', limit);
    size_t length = end != NULL ? (size_t)(end - string) : limit;
    char *copy = GC_debug_malloc_atomic(length + 1, file, line);
    if (copy != NULL) {
        memcpy(copy, string, length);
        copy[length] = '\0';
    }
    return copy;
}

char *GC_debug_strdup(const char *string, GC_EXTRA_PARAMS)
{
    return string != NULL ? GC_debug_strndup(string, strlen(string), file, line) : NULL;
}

static bool follows_label(void *address)
{
    return address != NULL &&
           (uintptr_t)GC_base(address) == (uintptr_t)address - sizeof(struct label);
}

static struct label *checked_label(void *address, const char *caller)
{
    struct object object = object_to_change((uintptr_t)address - sizeof(struct label), caller);
    struct label *label = label_of(&object);
    if (label == NULL)
        log_fatal("%s(%p): the program wrote before the start of the block, or it is not one",
                  caller, address);
    check_guard(label);
    return label;
}

/* What is not a debugging object goes to the plain function, which knows what to say of it. */
void GC_debug_free(void *object)
{
    if (follows_label(object)) {
        struct label *label = checked_label(object, __func__);
        label->seal = 0;
        object = label;
    }
    GC_free(object);
}

void *GC_debug_realloc(void *old, size_t size, GC_EXTRA_PARAMS)
{
    if (old == NULL)
        return GC_debug_malloc(size, file, line);
    if (!follows_label(old))
        return GC_realloc(old, size);
    size_t old_size = checked_label(old, __func__)->bytes;
    void *moved = NULL;
    if (size != 0) {
        if ((moved = allocate_labelled(size, api_object(old, __func__).kind, file, line)) == NULL)
            return NULL;
        memcpy(moved, old, min_size(size, old_size));
    }
    GC_debug_free(old);
    return moved;
}

void *GC_debug_realloc_replacement(void *old, size_t size)
{
    return GC_debug_realloc(old, size, NULL, 0);
}

void GC_debug_register_displacement(size_t offset)
{
    GC_register_displacement(offset);
    GC_register_displacement(offset + sizeof(struct label));
}

void GC_debug_end_stubborn_change(const void *object)
{
    api_object(object, __func__);
}

void GC_debug_change_stubborn(const void *object)
{
    (void)object;
}

void GC_debug_ptr_store_and_dirty(void *slot, const void *value)
{
    GC_ptr_store_and_dirty(GC_is_visible(slot), GC_is_valid_displacement((void *)value));
}

/* A finalizer is given the start of its object, which this moves past the label. */
static void finalize_labelled(void *start, void *data)
{
    const struct GC_finalizer_closure *closure = data;
    closure->proc((struct label *)start + 1, closure->cd);
}

typedef void registrar(void *object, GC_finalization_proc finalizer, void *data,
                       GC_finalization_proc *old_finalizer, void **old_data);

static void register_through(registrar *plain, void *object, struct GC_finalizer_closure wanted,
                             GC_finalization_proc *old_finalizer, void **old_data)
{
    /* While finding leaks nothing is registered, and the closure would be reported as one. */
    if (wanted.proc != NULL && !GC_find_leak && follows_label(object)) {
        struct GC_finalizer_closure *closure = GC_malloc(sizeof *closure);
        if (closure == NULL)
            return;
        *closure = wanted;
        wanted = (struct GC_finalizer_closure){finalize_labelled, closure};
    }
    /* Out of memory, nothing is stored here. */
    struct GC_finalizer_closure old = {finalize_labelled, NULL};
    plain(object, wanted.proc, wanted.cd, &old.proc, &old.cd);
    if (old.proc == finalize_labelled && old.cd == NULL)
        return;
    if (old.proc == finalize_labelled)
        old = *(const struct GC_finalizer_closure *)old.cd;
    if (old_finalizer != NULL)
        *old_finalizer = old.proc;
    if (old_data != NULL)
        *old_data = old.cd;
}

#define DEBUGGING_FORM(name)                                                                       \
  void GC_debug_##name(void *object, GC_finalization_proc finalizer, void *data,                   \
                       GC_finalization_proc *old_finalizer, void **old_data)                       \
  {                                                                                                \
    register_through(GC_##name, object, (struct GC_finalizer_closure){finalizer, data},            \
                     old_finalizer, old_data);                                                     \
  }

DEBUGGING_FORM(register_finalizer)
DEBUGGING_FORM(register_finalizer_ignore_self)
DEBUGGING_FORM(register_finalizer_no_order)
DEBUGGING_FORM(register_finalizer_unreachable)
