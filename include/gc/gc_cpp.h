/* Collected objects in C++.
 *
 *     class Node : public gc {...};           new Node           is collected
 *     class File : public gc_cleanup {...};   new File           is collected, after its destructor
 *     any type                                new (UseGC) T[n]   is collected
 *
 * `delete` still destroys and frees an object of a class derived from gc at once.
 *
 * Link with -lgctba, or with -lgccpp, which also makes the plain global `new` return uncollectable
 * objects, so that pointers kept there count. A program may define:
 *   GC_INCLUDE_NEW           to throw std::bad_alloc from here, and so need neither library
 *   GC_NEW_ABORTS_ON_OOM     to abort when memory runs out, and so need neither library
 *   GC_NAMESPACE             to put these names in namespace boehmgc
 *   GC_NAME_CONFLICT         to leave the name GC free, as X11 needs
 *   GC_ATOMIC_UNCOLLECTABLE  to have the placement PointerFreeNoGC */
#ifndef GC_CPP_H
#define GC_CPP_H

#include "gc.h"

#if defined(GC_NEW_ABORTS_ON_OOM) || defined(_LIBCPP_NO_EXCEPTIONS)
#  define GC_NEW_FAILED() GC_abort_on_oom()
#elif defined(GC_INCLUDE_NEW)
#  include <new>
#  define GC_NEW_FAILED() throw std::bad_alloc()
#else
/* Throws std::bad_alloc. It is in libgctba and in libgccpp. */
GC_API void GC_throw_bad_alloc() GC_ATTR_NORETURN;
#  define GC_NEW_FAILED() GC_throw_bad_alloc()
#endif

/* Programs use these in their own operators. */
#define GC_OP_NEW_OOM_CHECK(object)                                                                \
  do {                                                                                             \
    if (!(object))                                                                                 \
      GC_NEW_FAILED();                                                                             \
  } while (0)
#define GC_cdecl GC_CALLBACK
#define GC_PLACEMENT_DELETE
#ifndef GC_OPERATOR_NEW_ARRAY
#  define GC_OPERATOR_NEW_ARRAY
#endif

#ifdef GC_NAMESPACE
#  define GC_NS_QUALIFY(name) boehmgc::name
namespace boehmgc
{
#else
#  define GC_NS_QUALIFY(name) name
#endif

/* The argument of a placement new. */
enum GCPlacement {
    UseGC, /* as GC_MALLOC */
#ifndef GC_NAME_CONFLICT
    GC = UseGC,
#endif
    NoGC,         /* as GC_MALLOC_UNCOLLECTABLE */
    PointerFreeGC /* as GC_MALLOC_ATOMIC */
#ifdef GC_ATOMIC_UNCOLLECTABLE
    ,
    PointerFreeNoGC /* as GC_MALLOC_ATOMIC_UNCOLLECTABLE */
#endif
};

/* A finalizer, as an argument of the global placement new. */
typedef GC_finalization_proc GCCleanUpFunc;

/* Memory for a placement, or NULL. */
inline void *GC_malloc_placed(size_t size, GCPlacement placement)
{
    switch (placement) {
    case UseGC:
        return GC_MALLOC(size);
    case PointerFreeGC:
        return GC_MALLOC_ATOMIC(size);
#ifdef GC_ATOMIC_UNCOLLECTABLE
    case PointerFreeNoGC:
        return GC_MALLOC_ATOMIC_UNCOLLECTABLE(size);
#endif
    case NoGC:
    default:
        return GC_MALLOC_UNCOLLECTABLE(size);
    }
}

/* A base class whose objects are collected, unless a placement says otherwise. The collector does
 * not run their destructors. Each placement delete undoes a new whose constructor threw. */
class gc
{
  public:
    void *operator new(size_t size, GCPlacement placement)
    {
        void *object = GC_malloc_placed(size, placement);
        GC_OP_NEW_OOM_CHECK(object);
        return object;
    }

    // clang-format off
    void *operator new(size_t size) { return operator new(size, UseGC); }
    void *operator new(size_t, void *place) GC_NOEXCEPT { return place; }
    void operator delete(void *object) GC_NOEXCEPT { GC_FREE(object); }
    void operator delete(void *object, GCPlacement) GC_NOEXCEPT { GC_FREE(object); }
    void operator delete(void *, void *) GC_NOEXCEPT {}

    void *operator new[](size_t size, GCPlacement where) { return operator new(size, where); }
    void *operator new[](size_t size) { return operator new(size, UseGC); }
    void *operator new[](size_t, void *place) GC_NOEXCEPT { return place; }
    void operator delete[](void *array) GC_NOEXCEPT { GC_FREE(array); }
    void operator delete[](void *array, GCPlacement) GC_NOEXCEPT { GC_FREE(array); }
    void operator delete[](void *, void *) GC_NOEXCEPT {}
    // clang-format on
};

/* A base class whose objects are destroyed when they become unreachable, in the order of
 * GC_register_finalizer_ignore_self. A heap object has one finalizer, so in an array, or an object
 * with several such members, only the first is destroyed. */
class gc_cleanup : virtual public gc
{
  public:
    gc_cleanup()
    {
        char *base = static_cast<char *>(GC_base(this));
        if (!base)
            return;
        void *offset = reinterpret_cast<void *>(reinterpret_cast<char *>(this) - base);
        GC_finalization_proc earlier = 0;
        void *earlier_data = 0;
        GC_register_finalizer_ignore_self(base, cleanup, offset, &earlier, &earlier_data);
        if (earlier)
            GC_register_finalizer_ignore_self(base, earlier, earlier_data, 0, 0);
    }

    virtual ~gc_cleanup()
    {
        if (void *base = GC_base(this))
            GC_register_finalizer_ignore_self(base, 0, 0, 0, 0);
    }

  private:
    /* The data is an offset because a pointer would keep the object alive. */
    static void cleanup(void *base, void *offset)
    {
        void *self = static_cast<char *>(base) + reinterpret_cast<ptrdiff_t>(offset);
        static_cast<gc_cleanup *>(self)->~gc_cleanup();
    }
};

#ifdef GC_NAMESPACE
} /* namespace boehmgc */
#endif

/* Placement for any type. With UseGC, a `cleanup` function is called with the object and `data`
 * when the object dies, and no destructor is. Such an object must not be deleted, nor contain a
 * gc_cleanup. */
inline void *operator new(size_t size, GC_NS_QUALIFY(GCPlacement) placement,
                          GC_finalization_proc cleanup = 0, void *data = 0)
{
    void *object = GC_NS_QUALIFY(gc)::operator new(size, placement);
    if (cleanup && placement == GC_NS_QUALIFY(UseGC))
        GC_REGISTER_FINALIZER_IGNORE_SELF(object, cleanup, data, 0, 0);
    return object;
}

inline void *operator new[](size_t size, GC_NS_QUALIFY(GCPlacement) placement,
                            GC_finalization_proc cleanup = 0, void *data = 0)
{
    return ::operator new(size, placement, cleanup, data);
}

/* These undo those two when a constructor throws. */
inline void operator delete(void *object, GC_NS_QUALIFY(GCPlacement), GC_finalization_proc cleanup,
                            void *) GC_NOEXCEPT
{
    if (cleanup)
        GC_REGISTER_FINALIZER_IGNORE_SELF(object, 0, 0, 0, 0);
    GC_FREE(object);
}

inline void operator delete[](void *array, GC_NS_QUALIFY(GCPlacement) placement,
                              GC_finalization_proc cleanup, void *data) GC_NOEXCEPT
{
    ::operator delete(array, placement, cleanup, data);
}

/* A DLL cannot replace a program's global operators, so on Windows this header does. */
#if defined(_WIN32) && !defined(GC_NOT_DLL) && !defined(GC_BUILD) && !defined(GC_NO_INLINE_STD_NEW)
#  define GC_GLOBAL_OPERATOR inline
#  include "parts/global_new.h"
#endif

#endif
