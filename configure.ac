AC_INIT([Gleaner], [0.1.0], [], [gleaner])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AS_CASE([$host],
        [*-android* | *-uclibc*], [system=unknown],
        [x86_64-*-linux* | aarch64-*-linux*], [system=linux],
        [x86_64-*-mingw*], [system=windows],
        [system=unknown])
AS_IF([test "$system" = unknown],
      [AC_MSG_ERROR([Gleaner has no port to $host; see docs/porting.md])])

AC_PROG_CC
AC_PROG_CXX
AC_USE_SYSTEM_EXTENSIONS
GLEANER_CHECK_TARGET
GLEANER_CHECK_CXX
GLEANER_FIND_ATOMIC_OPS

AM_PROG_AR
AC_CHECK_TOOL([OBJCOPY], [objcopy])
# On Windows the same objects serve the DLL and the static library, so they must not be compiled
# with DLL_EXPORT. The linker is told what to export.
AS_IF([test "$system" = windows], [lt_cv_prog_compiler_pic= lt_cv_prog_compiler_pic_CXX=])
LT_INIT([win32-dll pic-only])
PKG_PROG_PKG_CONFIG

AM_CONDITIONAL([ON_LINUX], [test "$system" = linux])
AM_CONDITIONAL([ON_WINDOWS], [test "$system" = windows])
AM_CONDITIONAL([ON_AARCH64], [test "$host_cpu" = aarch64])
AM_CONDITIONAL([ON_GLIBC], [test "$libc" = glibc])
AM_CONDITIONAL([HAVE_CXX], [test "$CXX" != no])

AS_IF([test "$system" = linux], [
    # Calls are bound at load time, since the loader must not run with the world stopped. The
    # library stays loaded, since its threads, handlers and objects outlive whoever opened it.
    PORT_CPPFLAGS='-I$(srcdir)/os/linux/'$host_cpu
    PORT_CFLAGS='-pthread -fno-plt'
    PORT_LDFLAGS='-pthread -Wl,-z,now -Wl,-z,nodelete -Wl,-Bsymbolic-functions'
    STATIC_LIBS=-pthread
], [
    PORT_CPPFLAGS=-DGC_WIN32_PTHREADS
    # GCC does not align the stack for the wide vectors that it spills there. Without exceptions
    # the DLL does not need the compiler's own DLL.
    PORT_CFLAGS='-mcmodel=small -fno-exceptions -Wa,-muse-unaligned-vector-move'
    STATIC_CFLAGS=-DGC_NOT_DLL
    STATIC_LIBS='-lntdll -pthread'
])
AC_SUBST([PORT_CPPFLAGS])
AC_SUBST([PORT_CFLAGS])
AC_SUBST([PORT_LDFLAGS])
AC_SUBST([STATIC_CFLAGS])
AC_SUBST([STATIC_LIBS])

GLEANER_FIND_CHECK

AC_ARG_WITH([cooperative-gc],
            [AS_HELP_STRING([--with-cooperative-gc],
                            [stop threads at polls by default, and not by signal])])
AS_IF([test "$with_cooperative_gc" = yes],
      [suspension=SUSPEND_COOPERATIVE], [suspension=SUSPEND_PREEMPTIVE])
AC_DEFINE_UNQUOTED([DEFAULT_SUSPENSION], [$suspension], [How threads are stopped by default.])

AC_CONFIG_FILES([Makefile bdw-gc.pc gleaner-polls.pc])
AC_OUTPUT
