/* What the other headers need to know about the compiler and the system.
 *
 * A program may define, before it includes any of them:
 *   GC_THREADS                 declare the thread interface, and redirect thread creation
 *   GC_WIN32_PTHREADS          the same, for a Windows program that uses pthreads
 *   GC_NOT_DLL                 on Windows, link with the static library
 *   GC_OOM_FUNC_RETURNS_ALIAS  the out-of-memory handler may return an object that is in use
 * GC_BUILD is defined only for the library's own sources. */
#ifndef GC_CONFIG_MACROS_H
#define GC_CONFIG_MACROS_H

#include <stddef.h>

/* Threads. Any of the older spellings implies GC_THREADS, from which the rest follows. */

#if !defined(GC_THREADS) &&                                                                        \
    (defined(GC_BUILD) || defined(GC_LINUX_THREADS) || defined(LINUX_THREADS) ||                   \
     defined(GC_WIN32_THREADS) || defined(WIN32_THREADS) || defined(GC_WIN32_PTHREADS))
#  define GC_THREADS
#endif

#if defined(GC_THREADS) && defined(__linux__) && !defined(GC_LINUX_THREADS)
#  define GC_LINUX_THREADS
#endif

#if defined(GC_THREADS) && defined(_WIN32) && !defined(GC_WIN32_THREADS)
#  define GC_WIN32_THREADS
#endif

#undef GC_PTHREADS
#if defined(GC_THREADS) && (!defined(_WIN32) || defined(GC_WIN32_PTHREADS))
#  define GC_PTHREADS
#endif

/* In a strict ISO mode, this makes glibc declare the POSIX types that the redirects use. */
#if defined(GC_LINUX_THREADS) && !defined(_REENTRANT)
#  define _REENTRANT 1
#endif

/* Linkage. */

#ifndef GC_API
#  if defined(_WIN32) && defined(GC_BUILD) && defined(DLL_EXPORT)
#    define GC_API extern __declspec(dllexport)
#  elif defined(_WIN32) && !defined(GC_BUILD) && !defined(GC_NOT_DLL)
#    define GC_API extern __declspec(dllimport)
#  elif !defined(_WIN32) && defined(GC_BUILD)
#    define GC_API extern __attribute__((__visibility__("default")))
#  else
#    define GC_API extern
#  endif
#endif

/* Programs mark their callbacks with these. A 64-bit system has one calling convention. */
#ifndef GC_CALL
#  define GC_CALL
#endif
#ifndef GC_CALLBACK
#  define GC_CALLBACK GC_CALL
#endif

#ifdef __cplusplus
#  define GC_BEGIN_DECLS extern "C" {
#  define GC_END_DECLS }
#else
#  define GC_BEGIN_DECLS
#  define GC_END_DECLS
#endif

/* Attributes. They are promises to callers. The library itself sees none of them, because it
 * checks its arguments, looks past the requested size and defines the deprecated names. */

#ifdef __GNUC__
#  define GC_GNUC_PREREQ(major, minor)                                                             \
    (__GNUC__ > (major) || (__GNUC__ == (major) && __GNUC_MINOR__ >= (minor)))
#  define GC_ATTR_NORETURN __attribute__((__noreturn__))
#else
#  define GC_GNUC_PREREQ(major, minor) 0
#  define GC_ATTR_NORETURN
#endif

#if defined(__GNUC__) && !defined(GC_BUILD)
#  define GC_HINT(attribute) __attribute__((attribute))
#else
#  define GC_HINT(attribute)
#endif

#ifndef GC_ATTR_MALLOC
#  ifdef GC_OOM_FUNC_RETURNS_ALIAS
#    define GC_ATTR_MALLOC
#  else
#    define GC_ATTR_MALLOC GC_HINT(__malloc__)
#  endif
#endif
#ifndef GC_ATTR_ALLOC_SIZE
#  define GC_ATTR_ALLOC_SIZE(size) GC_HINT(__alloc_size__(size))
#endif
#ifndef GC_ATTR_NONNULL
#  define GC_ATTR_NONNULL(argument) GC_HINT(__nonnull__(argument))
#endif
#ifndef GC_ATTR_DEPRECATED
#  define GC_ATTR_DEPRECATED GC_HINT(__deprecated__)
#endif
#define GC_ATTR_CALLOC_SIZE(count, size) GC_HINT(__alloc_size__(count, size))
#define GC_ATTR_CONST GC_HINT(__const__)

/* The function returns a new object, whose size is the argument in this position. */
#define GC_ALLOCATES(size) GC_ATTR_MALLOC GC_ATTR_ALLOC_SIZE(size)

#if defined(__cplusplus) && !defined(GC_NOEXCEPT)
#  if __cplusplus >= 201103L
#    define GC_NOEXCEPT noexcept
#  else
#    define GC_NOEXCEPT throw()
#  endif
#endif

#endif
