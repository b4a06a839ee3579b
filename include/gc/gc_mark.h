/* For language runtimes: teaching the marker about their own objects and roots.
 *
 * Every object has a kind, and every kind has a descriptor that says where its pointers are. A
 * mistake here loses live objects, so prefer gc_typed.h where a bitmap is enough. */
#ifndef GC_MARK_H
#define GC_MARK_H

#include "gc.h"

GC_BEGIN_DECLS

/* Descriptors. The low two bits of the word say how to read the rest. */

#define GC_DS_TAG_BITS 2
#define GC_DS_TAGS ((1 << GC_DS_TAG_BITS) - 1)

/* The word is a number of bytes to scan from the start of the object. */
#define GC_DS_LENGTH 0

/* The other bits mark the words that may be pointers. The highest bit stands for the first word. */
#define GC_DS_BITMAP 1

/* A mark procedure finds the pointers. Build the word with GC_MAKE_PROC. */
#define GC_DS_PROC 2

/* Each object has its own descriptor. Let n be the word without its tag. If n >= 0, the descriptor
 * is n bytes into the object. Otherwise the object's first word points to a type record, and the
 * descriptor is -n - GC_INDIR_PER_OBJ_BIAS bytes into that. */
#define GC_DS_PER_OBJECT 3
#define GC_INDIR_PER_OBJ_BIAS 0x10

/* Mark procedures. */

/* A position on the mark stack. A procedure only passes these on. */
#if defined(GC_BUILD) || defined(NOT_GCBUILD)
struct GC_ms_entry;
#else
struct GC_ms_entry {
    void *opaque;
};
#endif

/* Calls GC_MARK_AND_PUSH for each pointer in an object, and returns the last `top`. It may run on
 * several threads at once, and must tolerate an object that is all zeros after its first word. */
typedef struct GC_ms_entry *(*GC_mark_proc)(GC_word *object, struct GC_ms_entry *top,
                                            struct GC_ms_entry *limit, GC_word env);

/* About how much of an object one call should scan. */
#define GC_PROC_BYTES 100

/* A descriptor has room for this many procedures. The first few indices are for compilers. */
#define GC_LOG_MAX_MARK_PROCS 6
#define GC_MAX_MARK_PROCS (1 << GC_LOG_MAX_MARK_PROCS)
#define GC_RESERVED_MARK_PROCS 8
#define GC_GCJ_RESERVED_MARK_PROC_INDEX 0

/* Registers a procedure, and returns its index. The _inner form is for a holder of the lock. */
GC_API unsigned GC_new_proc(GC_mark_proc procedure);
GC_API unsigned GC_new_proc_inner(GC_mark_proc procedure);

/* The descriptor that calls the procedure with this index, passing it `env`. */
#define GC_MAKE_PROC(index, env)                                                                   \
  (((env) << (GC_LOG_MAX_MARK_PROCS + GC_DS_TAG_BITS)) | ((index) << GC_DS_TAG_BITS) | GC_DS_PROC)

/* Marks what `pointer` points to, if anything, and queues it for scanning. `source` is where the
 * pointer was found. Returns the new top. */
GC_API struct GC_ms_entry *GC_mark_and_push(void *pointer, struct GC_ms_entry *top,
                                            struct GC_ms_entry *limit, void **source);

/* Every object lies between these addresses, inclusive. Not all that lies between is mapped. */
GC_API void *GC_least_plausible_heap_addr;
GC_API void *GC_greatest_plausible_heap_addr;

/* GC_mark_and_push, without the call for a value that is clearly no pointer. */
#define GC_MARK_AND_PUSH(pointer, top, limit, source)                                              \
  ((GC_word)(pointer) < (GC_word)GC_least_plausible_heap_addr ||                                   \
           (GC_word)(pointer) > (GC_word)GC_greatest_plausible_heap_addr                           \
       ? (top)                                                                                     \
       : GC_mark_and_push(pointer, top, limit, source))

/* Kinds. Each _inner form is for a holder of the lock. */

/* Makes the first argument of GC_new_kind. */
GC_API void **GC_new_free_list(void);
GC_API void **GC_new_free_list_inner(void);

/* Makes a kind. If `add_size` is 1, an object's descriptor is this one plus its size. If `clear` is
 * 1, new objects are zeroed. */
GC_API unsigned GC_new_kind(void **free_list, GC_word descriptor, int add_size, int clear)
    GC_ATTR_NONNULL(1);
GC_API unsigned GC_new_kind_inner(void **free_list, GC_word descriptor, int add_size, int clear)
    GC_ATTR_NONNULL(1);

/* An object of a collected kind. */
GC_API void *GC_generic_malloc(size_t size, int kind) GC_ALLOCATES(1);

/* The same, with a promise to keep a pointer near its start. */
GC_API void *GC_generic_malloc_ignore_off_page(size_t size, int kind) GC_ALLOCATES(1);

/* An object of an uncollectable kind. */
GC_API void *GC_generic_malloc_uncollectable(size_t size, int kind) GC_ALLOCATES(1);

/* An object of either sort of kind, as from GC_get_kind_and_size; not a typed or gcj kind. */
GC_API void *GC_generic_or_special_malloc(size_t size, int kind) GC_ALLOCATES(1);
GC_API void *GC_debug_generic_or_special_malloc(size_t size, int kind, GC_EXTRA_PARAMS)
    GC_ALLOCATES(1);
#define GC_GENERIC_OR_SPECIAL_MALLOC(size, kind) GC_AT_SITE2(generic_or_special_malloc, size, kind)

/* Returns an object's kind, and stores its GC_size unless `size` is NULL. */
GC_API int GC_get_kind_and_size(const void *object, size_t *size) GC_ATTR_NONNULL(1);

/* Names an object's type for reports, in a buffer of GC_TYPE_DESCR_LEN bytes. */
#define GC_TYPE_DESCR_LEN 40
typedef void (*GC_describe_type_fn)(void *object, char *buffer);
GC_API void GC_register_describe_type_fn(int kind, GC_describe_type_fn describe);

/* The distance from GC_base of a debugging object to the address that the program was given. */
GC_API size_t GC_get_debug_header_size(void) GC_ATTR_CONST;
GC_API size_t GC_debug_header_size GC_ATTR_DEPRECATED;
#define GC_USR_PTR_FROM_BASE(base) ((void *)((char *)(base) + GC_get_debug_header_size()))

/* Hooks into a collection. Both run under the lock. */

/* Runs before the world stops. NULL for none. */
typedef void (*GC_start_callback_proc)(void);
GC_API void GC_set_start_callback(GC_start_callback_proc callback);
GC_API GC_start_callback_proc GC_get_start_callback(void);

/* Runs with the world stopped, to push more roots. It should call the hook that it replaced. */
typedef void (*GC_push_other_roots_proc)(void);
GC_API void GC_set_push_other_roots(GC_push_other_roots_proc hook);
GC_API GC_push_other_roots_proc GC_get_push_other_roots(void);
GC_API GC_push_other_roots_proc GC_push_other_roots;

/* For the root hook: queues a range to be scanned like static data. */
GC_API void GC_push_all(void *start, void *end);

/* For the root hook: scans a range before it returns, and like a stack. */
GC_API void GC_push_all_eager(void *start, void *end);

/* For the root hook: GC_push_all, which may skip unwritten pages if `all` is 0. */
GC_API void GC_push_conditional(void *start, void *end, int all);

/* For the root hook: pushes the collector's records of finalizers and links. */
GC_API void GC_push_finalizer_structures(void);

/* Mark bits. The caller holds the lock, and passes the start of an object. */

/* Whether an object is marked: 1 or 0. */
GC_API int GC_is_marked(const void *object) GC_ATTR_NONNULL(1);

/* Set or clear an object's mark, without scanning it. */
GC_API void GC_set_mark_bit(const void *object) GC_ATTR_NONNULL(1);
GC_API void GC_clear_mark_bit(const void *object) GC_ATTR_NONNULL(1);

/* Visits every object that the last collection marked. */
typedef void (*GC_reachable_object_proc)(void *object, size_t size, void *data);
GC_API void GC_enumerate_reachable_objects_inner(GC_reachable_object_proc visit, void *data)
    GC_ATTR_NONNULL(1);

/* Odds and ends. */

/* Whether an address is in static data that the collector found itself, not in an added range. */
GC_API int GC_is_tmp_root(void *address);

/* Wipes stale pointers from some of the stack beyond the caller's frame. Returns its argument. */
GC_API void *GC_clear_stack(void *result);

GC_END_DECLS

#endif
