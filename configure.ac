AC_INIT([Gleaner], [0.1.0], [], [gleaner])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
AC_CHECK_TOOL([OBJCOPY], [objcopy])
LT_INIT([win32-dll pic-only])
PKG_PROG_PKG_CONFIG

AC_CHECK_SIZEOF([void *])
AS_IF([test "$ac_cv_sizeof_void_p" != 8],
      [AC_MSG_ERROR([Gleaner needs a 64-bit target; see docs/porting.md])])

AS_CASE([$host],
        [x86_64-*-linux*], [system=linux],
        [AC_MSG_ERROR([Gleaner has no port to $host; see docs/porting.md])])
AM_CONDITIONAL([ON_LINUX], [test "$system" = linux])
AM_CONDITIONAL([ON_WINDOWS], [test "$system" = windows])
AM_CONDITIONAL([HAVE_CXX], [true])

# Calls are bound at load time, since the loader must not run with the world stopped. The library
# stays loaded, since its threads, handlers and objects outlive whoever opened it.
AC_SUBST([PORT_CPPFLAGS], ['-I$(srcdir)/os/linux/'$host_cpu])
AC_SUBST([PORT_CFLAGS], ['-pthread -fno-plt'])
AC_SUBST([PORT_LDFLAGS], ['-pthread -Wl,-z,now -Wl,-z,nodelete -Wl,-Bsymbolic-functions'])

AC_CHECK_HEADER([atomic_ops.h], [],
                [AC_MSG_ERROR([atomic_ops.h is missing; install libatomic_ops (libatomic-ops-dev)])])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_ARG_WITH([cooperative-gc],
            [AS_HELP_STRING([--with-cooperative-gc],
                            [stop threads at polls by default, and not by signal])])
AS_IF([test "$with_cooperative_gc" = yes],
      [suspension=SUSPEND_COOPERATIVE], [suspension=SUSPEND_PREEMPTIVE])
AC_DEFINE_UNQUOTED([DEFAULT_SUSPENSION], [$suspension], [How threads are stopped by default.])

AC_CONFIG_FILES([Makefile bdw-gc.pc])
AC_OUTPUT
