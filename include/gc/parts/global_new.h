/* The global new and delete, on uncollectable objects. Whoever includes this has included gc_cpp.h,
 * and has defined GC_GLOBAL_OPERATOR as the linkage that they should have. */
#if defined(GC_GLOBAL_OPERATOR) && !defined(GC_PARTS_GLOBAL_NEW_H)
#  define GC_PARTS_GLOBAL_NEW_H

#  include <new>

#  if __cplusplus >= 201103L
#    define GC_MAY_THROW
#  else
#    define GC_MAY_THROW throw(std::bad_alloc)
#  endif

GC_GLOBAL_OPERATOR void *operator new(size_t size) GC_MAY_THROW
{
    return ::operator new(size, GC_NS_QUALIFY(NoGC));
}

GC_GLOBAL_OPERATOR void *operator new[](size_t size) GC_MAY_THROW
{
    return ::operator new(size, GC_NS_QUALIFY(NoGC));
}

GC_GLOBAL_OPERATOR void operator delete(void *object) GC_NOEXCEPT
{
    GC_FREE(object);
}

GC_GLOBAL_OPERATOR void operator delete[](void *array) GC_NOEXCEPT
{
    GC_FREE(array);
}

#  if __cplusplus >= 201402L
GC_GLOBAL_OPERATOR void operator delete(void *object, size_t) GC_NOEXCEPT
{
    GC_FREE(object);
}

GC_GLOBAL_OPERATOR void operator delete[](void *array, size_t) GC_NOEXCEPT
{
    GC_FREE(array);
}
#  endif

#endif
