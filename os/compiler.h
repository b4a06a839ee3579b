/* What the compiler must be told differently for ELF and for Windows.
 *
 *   OS_THREAD_LOCAL     storage for which no access ever calls into libc
 *   OS_OWN(type, name)  the calling thread's copy of such a variable; portable code has no other
 *                       way to it
 *   OS_HIDDEN           the name is defined in this library, so its address needs no look-up
 *   OS_PRINTF           the dialect of format strings that snprintf speaks
 */
#ifndef OS_COMPILER_H
#define OS_COMPILER_H

#ifdef _WIN32
#  include "os/windows/compiler.h"
#else
#  define OS_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#  define OS_OWN(type, name) name
#  define OS_HIDDEN __attribute__((visibility("hidden")))
#  define OS_PRINTF __printf__
#endif

#endif
