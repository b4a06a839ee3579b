// Prints what compiled code assumes about the headers: types, constants and layouts. check.sh runs
// it against two sets of headers and compares. It writes all.h and names.h.
#include "all.h"

#include <cstddef>
#include <cstdio>
#include <type_traits>
#include <typeinfo>

#define TYPE(thing) std::printf("%s has type %s\n", #thing, typeid(thing).name())
#define VALUE(expression)                                                                          \
  std::printf("%s = %lld\n", #expression, static_cast<long long>(expression))
#define FIELD(record, field) (VALUE(offsetof(record, field)), TYPE(record().field))
#define SHAPE(type)                                                                                \
  (TYPE(type), VALUE(sizeof(type)), VALUE(alignof(type)), VALUE(std::is_empty<type>::value),       \
   VALUE(std::is_polymorphic<type>::value), VALUE(std::is_trivially_copyable<type>::value))

static void print_structures()
{
    SHAPE(GC_stack_base);
    FIELD(GC_stack_base, mem_base);
    SHAPE(GC_ms_entry);
    SHAPE(GC_timeval_s);
    FIELD(GC_timeval_s, tv_ms);
    FIELD(GC_timeval_s, tv_nsec);
    SHAPE(GC_finalizer_closure);
    FIELD(GC_finalizer_closure, proc);
    FIELD(GC_finalizer_closure, cd);
    SHAPE(GC_prof_stats_s);
    FIELD(GC_prof_stats_s, heapsize_full);
    FIELD(GC_prof_stats_s, free_bytes_full);
    FIELD(GC_prof_stats_s, unmapped_bytes);
    FIELD(GC_prof_stats_s, bytes_allocd_since_gc);
    FIELD(GC_prof_stats_s, allocd_bytes_before_gc);
    FIELD(GC_prof_stats_s, non_gc_bytes);
    FIELD(GC_prof_stats_s, gc_no);
    FIELD(GC_prof_stats_s, markers_m1);
    FIELD(GC_prof_stats_s, bytes_reclaimed_since_gc);
    FIELD(GC_prof_stats_s, reclaimed_bytes_before_gc);
    FIELD(GC_prof_stats_s, expl_freed_bytes_since_gc);
    FIELD(GC_prof_stats_s, obtained_from_os_bytes);
}

static void print_classes()
{
    SHAPE(gc);
    SHAPE(gc_cleanup);
    SHAPE(gc_allocator<int>);
    SHAPE(gc_allocator_ignore_off_page<int>);
    SHAPE(traceable_allocator<int>);
    SHAPE(GCPlacement);
    TYPE(GCCleanUpFunc);
    TYPE(GC_throw_bad_alloc);
    VALUE(UseGC);
    VALUE(GC);
    VALUE(NoGC);
    VALUE(PointerFreeGC);
}

static void print_formulas()
{
    GC_word bitmap[2] = {0, 0};
    GC_set_bit(bitmap, 67);
    VALUE(bitmap[1]);
    VALUE(GC_get_bit(bitmap, 67));
    VALUE(GC_BITMAP_SIZE(char[520]));
    VALUE(GC_WORD_LEN(char[520]));
    VALUE(GC_WORD_OFFSET(GC_prof_stats_s, gc_no));
    VALUE(GC_MAKE_PROC(37, 1234));
    VALUE(GC_HIDE_POINTER(4096));
    VALUE(GC_WORDS_TO_GRANULES(7));
    VALUE(GC_WORDS_TO_WHOLE_GRANULES(7));
    VALUE(GC_RAW_BYTES_FROM_INDEX(7));
}

int main()
{
#include "names.h"
    print_structures();
    print_classes();
    print_formulas();
}
