# GLEANER_CHECK_TARGET
# Stops unless the C compiler is for $host, with 64-bit pointers. Sets libc to glibc, musl or msvcrt.
AC_DEFUN([GLEANER_CHECK_TARGET], [
AC_CHECK_SIZEOF([void *])
AS_IF([test "$ac_cv_sizeof_void_p" != 8],
      [AC_MSG_ERROR([Gleaner needs a 64-bit target; see docs/porting.md])])
AC_CHECK_DECL([__GLIBC__], [libc=glibc], [libc=musl], [#include <stdio.h>])
AC_CHECK_DECL([_WIN32], [libc=msvcrt])
AS_CASE([$system-$libc], [linux-glibc | linux-musl | windows-msvcrt], [], [libc=])
AC_CHECK_DECL([__${host_cpu}__], [], [libc=])
AS_IF([test -z "$libc"], [AC_MSG_ERROR([$CC does not compile for $host; see docs/porting.md])])
])

# GLEANER_CHECK_CXX
# Sets CXX to "no" unless it works, and has the same target and C library as the C compiler.
AC_DEFUN([GLEANER_CHECK_CXX], [
AC_MSG_CHECKING([whether $CXX suits the C compiler])
AS_CASE([$libc],
        [glibc], [same_libc='defined __GLIBC__'],
        [musl], [same_libc='!defined __GLIBC__'],
        [same_libc='defined _WIN32'])
AC_LANG_PUSH([C++])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <cstdio>
#include <new>
#if !($same_libc) || !defined __${host_cpu}__
#error another target
#endif]], [[delete new int;]])], [AC_MSG_RESULT([yes])], [
    AC_MSG_RESULT([no; the C++ libraries are left out])
    CXX=no])
AC_LANG_POP([C++])
])

# GLEANER_FIND_ATOMIC_OPS
# The same headers serve every target, but a cross compiler does not look where they are, and must
# not see the other headers there. So they are copied into a folder of their own.
AC_DEFUN([GLEANER_FIND_ATOMIC_OPS], [
AC_CHECK_HEADER([atomic_ops.h], [], [
    for folder in `pkg-config --variable=includedir atomic_ops 2>/dev/null` \
                  /usr/local/include /usr/include none; do
        test -f "$folder/atomic_ops.h" && break
    done
    AS_IF([test "$folder" = none],
          [AC_MSG_ERROR([atomic_ops.h is missing; install libatomic_ops (libatomic-ops-dev)])])
    AC_MSG_NOTICE([borrowing atomic_ops.h from $folder])
    AS_MKDIR_P([borrowed])
    cp -RL "$folder/atomic_ops.h" "$folder/atomic_ops" borrowed ||
        AC_MSG_ERROR([cannot copy atomic_ops.h])
    AC_SUBST([ATOMIC_OPS_CPPFLAGS], ['-isystem borrowed'])])
])

# GLEANER_FIND_CHECK
# pkg-config may describe the build machine's Check, so only a link shows that the target has one.
AC_DEFUN([GLEANER_FIND_CHECK], [
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AS_IF([test "$have_check" = yes], [
    AC_MSG_CHECKING([whether Check is for $host])
    saved_cflags=$CFLAGS saved_libs=$LIBS
    CFLAGS="$CFLAGS $CHECK_CFLAGS" LIBS="$CHECK_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <check.h>]], [[return !suite_create("");]])],
                   [], [have_check=no])
    CFLAGS=$saved_cflags LIBS=$saved_libs
    AC_MSG_RESULT([$have_check])])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
])
