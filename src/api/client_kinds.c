/* Kinds and mark procedures that a program makes, and gcj's two. */
#include "gc/gc_gcj.h"
#include "src/alloc/allocate.h"
#include "src/api/entry.h"
#include "src/heap/label.h"
#include "src/mark/scanner.h"

int GC_gcj_kind;
int GC_gcj_debug_kind;

unsigned api_add_kind(struct kind kind)
{
    api_lock();
    unsigned number = kinds_add(kind);
    heap_unlock();
    if (number == KIND_COUNT)
        log_fatal("GC_new_kind: there can be only %d kinds", KIND_MALLOC);
    return number;
}

/* Threads keep their own lists, so this is only a token of the size that libgc gives it. */
void **GC_new_free_list(void)
{
    static void *unused[129];
    return unused;
}

unsigned GC_new_kind(void **free_list, GC_word descriptor, int add_size, int clear)
{
    (void)free_list;
    return api_add_kind((struct kind){
        .descriptor = descriptor,
        .layout = layout_of_descriptor(descriptor, add_size != 0),
        .descriptor_adds_size = add_size != 0,
        .zeroed = clear != 0,
    });
}

unsigned GC_new_proc(GC_mark_proc procedure)
{
    heap_lock();
    unsigned index = mark_procedure_add(procedure);
    heap_unlock();
    if (index == GC_MAX_MARK_PROCS)
        log_fatal("%s: there can be only %d mark procedures", __func__, GC_MAX_MARK_PROCS);
    return index;
}

/* The lock nests, so the forms for its holder are the same. */

void **GC_new_free_list_inner(void)
{
    return GC_new_free_list();
}

unsigned GC_new_kind_inner(void **free_list, GC_word descriptor, int add_size, int clear)
{
    return GC_new_kind(free_list, descriptor, add_size, clear);
}

unsigned GC_new_proc_inner(GC_mark_proc procedure)
{
    return GC_new_proc(procedure);
}

struct GC_ms_entry *GC_mark_and_push(void *pointer, struct GC_ms_entry *top,
                                     struct GC_ms_entry *limit, void **source)
{
    (void)limit;
    (void)source;
    struct scanner *scanner = (struct scanner *)top;
    scanner->word(scanner, (uintptr_t)pointer);
    return top;
}

void *GC_generic_malloc_uncollectable(size_t size, int kind)
{
    return GC_generic_malloc(size, kind);
}

int GC_get_kind_and_size(const void *address, size_t *size)
{
    struct object object = api_object(address, __func__);
    if (size != NULL)
        *size = object.bytes;
    return (int)object.kind;
}

void GC_register_describe_type_fn(int kind, GC_describe_type_fn describe)
{
    type_describers[api_kind(kind, __func__)] = describe;
}

void GC_init_gcj_malloc(int index, void *procedure)
{
    const GC_word second_word_of_type =
        (GC_word) - (WORD_BYTES + GC_INDIR_PER_OBJ_BIAS) | GC_DS_PER_OBJECT;
    if ((unsigned)index >= GC_MAX_MARK_PROCS)
        log_fatal("%s: there is no mark procedure %d", __func__, index);
    api_lock();
    if (GC_gcj_kind == 0) {
        mark_procedures[index] = (GC_mark_proc)(uintptr_t)procedure;
        GC_gcj_debug_kind =
            (int)GC_new_kind(NULL, GC_MAKE_PROC((GC_word)index, (GC_word)1), false, true);
        GC_gcj_kind = (int)GC_new_kind(NULL, second_word_of_type, false, true);
    }
    heap_unlock();
}

void *GC_gcj_malloc(size_t size, void *type)
{
    if (UNLIKELY(GC_gcj_kind == 0))
        log_fatal("%s: call GC_init_gcj_malloc first", __func__);
    void **object = allocate(size, (unsigned)GC_gcj_kind);
    if (LIKELY(object != NULL))
        *object = type;
    return object;
}

void *GC_gcj_malloc_ignore_off_page(size_t size, void *type)
{
    return GC_gcj_malloc(size, type);
}
