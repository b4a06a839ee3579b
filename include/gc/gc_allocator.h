/* Allocators for the standard containers, whose usual memory the collector does not scan.
 *
 *   gc_allocator<T>                  collected; atomic if T is declared free of pointers
 *   gc_allocator_ignore_off_page<T>  the same, with a promise to keep a pointer near the start
 *   traceable_allocator<T>           scanned but not collected, for a container that is itself in
 *                                    memory that the collector does not see
 *
 * Memory is aligned to 16 bytes. They throw std::bad_alloc when it runs out, or abort if exceptions
 * are off or GC_NEW_ABORTS_ON_OOM is defined. They need only -lgc. */
#ifndef GC_ALLOCATOR_H
#define GC_ALLOCATOR_H

#include "gc.h"

#include <new>

#if defined(GC_NEW_ABORTS_ON_OOM) || (defined(__GNUC__) && !defined(__EXCEPTIONS))
#  define GC_ALLOCATOR_THROW_OR_ABORT() GC_abort_on_oom()
#else
#  define GC_ALLOCATOR_THROW_OR_ABORT() throw std::bad_alloc()
#endif

struct GC_true_type {
};
struct GC_false_type {
};

template <class T> struct GC_type_traits {
    GC_false_type GC_is_ptr_free;
};

/* Declares, at global scope, that a type holds no pointers. */
#define GC_DECLARE_PTRFREE(type)                                                                   \
  template <> struct GC_type_traits<type> {                                                        \
    GC_true_type GC_is_ptr_free;                                                                   \
  }

GC_DECLARE_PTRFREE(char);
GC_DECLARE_PTRFREE(signed char);
GC_DECLARE_PTRFREE(unsigned char);
GC_DECLARE_PTRFREE(short);
GC_DECLARE_PTRFREE(unsigned short);
GC_DECLARE_PTRFREE(int);
GC_DECLARE_PTRFREE(unsigned);
GC_DECLARE_PTRFREE(long);
GC_DECLARE_PTRFREE(unsigned long);
GC_DECLARE_PTRFREE(float);
GC_DECLARE_PTRFREE(double);
GC_DECLARE_PTRFREE(long double);

namespace GC_detail
{

enum storage { collected, collected_near_start, traced };

inline void *obtain(size_t size, storage where, GC_false_type /* free of pointers */)
{
    if (where == traced)
        return GC_MALLOC_UNCOLLECTABLE(size);
    return where == collected ? GC_MALLOC(size) : GC_MALLOC_IGNORE_OFF_PAGE(size);
}

inline void *obtain(size_t size, storage where, GC_true_type /* free of pointers */)
{
    if (where == traced)
        return GC_MALLOC_UNCOLLECTABLE(size);
    return where == collected ? GC_MALLOC_ATOMIC(size) : GC_MALLOC_ATOMIC_IGNORE_OFF_PAGE(size);
}

/* The part of an allocator that makes sense even for void. Self is the public template. */
template <class T, template <class> class Self> struct allocator_types {
    typedef T value_type;
    typedef T *pointer;
    typedef const T *const_pointer;
    typedef size_t size_type;
    typedef ptrdiff_t difference_type;

    template <class U> struct rebind {
        typedef Self<U> other;
    };
};

/* Allocators have no state, so one can free what another of its family allocated. */
template <class T, class U, template <class> class Self>
bool operator==(const allocator_types<T, Self> &, const allocator_types<U, Self> &) GC_NOEXCEPT
{
    return true;
}

template <class T, class U, template <class> class Self>
bool operator!=(const allocator_types<T, Self> &, const allocator_types<U, Self> &) GC_NOEXCEPT
{
    return false;
}

template <class T, template <class> class Self, storage Where>
struct allocator_base : allocator_types<T, Self> {
    typedef T &reference;
    typedef const T &const_reference;

    T *allocate(size_t count, const void * /* hint */ = 0)
    {
        void *memory = 0;
        if (count <= max_size())
            memory = obtain(count * sizeof(T), Where, GC_type_traits<T>().GC_is_ptr_free);
        if (!memory)
            GC_ALLOCATOR_THROW_OR_ABORT();
        return static_cast<T *>(memory);
    }

    // clang-format off
    void deallocate(T *memory, size_t /* count */) GC_NOEXCEPT { GC_FREE(memory); }
    size_t max_size() const GC_NOEXCEPT { return static_cast<size_t>(-1) / sizeof(T); }
    T *address(T &object) const { return &object; }
    const T *address(const T &object) const { return &object; }
    void destroy(T *object) { object->~T(); }

    /* Written out because libgc's are, which decides how an allocator is passed by value. */
    allocator_base() GC_NOEXCEPT {}
    allocator_base(const allocator_base &) GC_NOEXCEPT {}
    allocator_base &operator=(const allocator_base &) GC_NOEXCEPT { return *this; }
    ~allocator_base() GC_NOEXCEPT {}
    // clang-format on

#if __cplusplus >= 201103L
    template <class U, class... Arguments> void construct(U *place, Arguments &&...arguments)
    {
        ::new (const_cast<void *>(static_cast<const void *>(place)))
            U(static_cast<Arguments &&>(arguments)...);
    }
#else
    void construct(T *place, const T &value)
    {
        ::new (static_cast<void *>(place)) T(value);
    }
#endif
};

template <template <class> class Self, storage Where>
struct allocator_base<void, Self, Where> : allocator_types<void, Self> {
};

} /* namespace GC_detail */

// clang-format off
template <class T>
class gc_allocator : public GC_detail::allocator_base<T, ::gc_allocator, GC_detail::collected>
{
  public:
    gc_allocator() GC_NOEXCEPT {}
    template <class U> gc_allocator(const gc_allocator<U> &) GC_NOEXCEPT {}
};

template <class T>
class gc_allocator_ignore_off_page
    : public GC_detail::allocator_base<T, ::gc_allocator_ignore_off_page,
                                       GC_detail::collected_near_start>
{
  public:
    gc_allocator_ignore_off_page() GC_NOEXCEPT {}
    template <class U>
    gc_allocator_ignore_off_page(const gc_allocator_ignore_off_page<U> &) GC_NOEXCEPT {}
};

template <class T>
class traceable_allocator
    : public GC_detail::allocator_base<T, ::traceable_allocator, GC_detail::traced>
{
  public:
    traceable_allocator() GC_NOEXCEPT {}
    template <class U> traceable_allocator(const traceable_allocator<U> &) GC_NOEXCEPT {}
};
// clang-format on

#endif
