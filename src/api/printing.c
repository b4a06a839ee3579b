/* Messages, and dumps of the collector's state. None of it calls malloc. */
#include "gc/gc_inline.h"
#include "os/process.h"
#include "src/api/entry.h"
#include "src/base/settings.h"
#include "src/collect/finalizers.h"
#include "src/collect/links.h"

#include <stdlib.h>

enum { STANDARD_OUTPUT = 1 };

/* libgc exports these, but declares them in no public header. */
#define PRINTER(name, descriptor)                                                                  \
  GC_API void name(const char *format, ...) PRINTF_LIKE(1);                                        \
  void name(const char *format, ...)                                                               \
  {                                                                                                \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    log_text(descriptor, format, arguments);                                                       \
    va_end(arguments);                                                                             \
  }

PRINTER(GC_printf, STANDARD_OUTPUT)
PRINTER(GC_err_printf, OS_STANDARD_ERROR)
PRINTER(GC_log_printf, TO_THE_LOG)

void GC_set_log_fd(int descriptor)
{
    log_use_descriptor(descriptor);
}

void GC_ignore_warn_proc(char *format, GC_word argument)
{
    if (settings.print_stats)
        log_warning(format, argument);
}

void GC_abort_on_oom(void)
{
    log_problem("out of memory");
    GC_on_abort(NULL);
    exit(EXIT_FAILURE);
}

struct kind_tally {
    size_t spans, objects, bytes;
};

static void dump_kinds(void)
{
    struct kind_tally tallies[KIND_COUNT] = {{0}};
    for (size_t span = 0; (span = heap_next(MAP_SPANS, span)) != 0;) {
        struct kind_tally *tally = &tallies[heap.blocks[span].kind];
        size_t objects = span_slots(span) - heap.spans[span].free_slots;
        tally->spans++;
        tally->objects += objects;
        tally->bytes += objects * heap.spans[span].object_bytes;
    }
    for (unsigned kind = 0; kind < KIND_COUNT; kind++)
        if (tallies[kind].spans > 0)
            GC_log_printf("gleaner: kind %u: %zu bytes in %zu slots of %zu spans\n", kind,
                          tallies[kind].bytes, tallies[kind].objects, tallies[kind].spans);
}

void GC_dump_named(const char *title)
{
    GC_log_printf("gleaner: %s, after %zu collections\n", title != NULL ? title : "the heap",
                  (size_t)GC_gc_no);
    GC_log_printf("gleaner: %zu bytes, %zu of them free; %zu allocated since the last collection\n",
                  GC_get_heap_size(), GC_get_free_bytes(), GC_get_bytes_since_gc());
    dump_kinds();
}

void GC_dump(void)
{
    heap_lock();
    GC_dump_named(NULL);
    heap_unlock();
}

void GC_dump_regions(void)
{
    heap_lock();
    for (size_t span = 0; (span = heap_next(MAP_SPANS, span)) != 0;) {
        const struct span *record = &heap.spans[span];
        struct range range = block_range(span, record->blocks);
        GC_log_printf("gleaner: %p to %p: kind %u, %zu of %zu slots in use, of %zu bytes\n",
                      (void *)range.start, (void *)range.end, heap.blocks[span].kind,
                      span_slots(span) - record->free_slots, span_slots(span),
                      record->object_bytes);
    }
    heap_unlock();
}

static void dump_finalizable(uintptr_t object, void *context)
{
    (void)context;
    GC_log_printf("gleaner: %p has a finalizer\n", (void *)object);
}

void GC_dump_finalization(void)
{
    heap_lock();
    GC_log_printf("gleaner: %zu finalizers, %zu short links, %zu long links\n", finalizers_count(),
                  links_count(LINK_SHORT), links_count(LINK_LONG));
    finalizers_each(dump_finalizable, NULL);
    heap_unlock();
}

void GC_print_free_list(int kind, size_t granules)
{
    const struct thread *self = thread_self();
    const struct bin *bins = self != NULL ? self->cache.owned[api_kind(kind, __func__)] : NULL;
    if (bins == NULL || granules > LARGEST_SMALL / GRANULE)
        return;
    const struct freed_object *object = bins[size_class_of(granules * GRANULE)].free_list;
    for (; object != NULL; object = object->next)
        GC_log_printf("gleaner: %p is free\n", (const void *)object);
}
