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
AM_CONDITIONAL([BUILD_SHARED], [test "$enable_shared" = yes])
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
    # GCC does not align the stack for the wide vectors that it spills there.
    PORT_CFLAGS='-mcmodel=small -Wa,-muse-unaligned-vector-move'
    PORT_LDFLAGS=-Wc,-static-libgcc
    STATIC_CFLAGS=-DGC_NOT_DLL
    STATIC_LIBS='-lntdll -pthread'
])
AC_SUBST([PORT_CPPFLAGS])
AC_SUBST([PORT_CFLAGS])
AC_SUBST([PORT_LDFLAGS])
AC_SUBST([STATIC_CFLAGS])
AC_SUBST([STATIC_LIBS])

GLEANER_FIND_CHECK

# What this build lacks, in the words that tests/run knows. Not every glibc comes with libc.a.
AS_IF([test "$system" != windows], [ABSENT_TAGS=windows], [ABSENT_TAGS=linux])
AS_IF([test "$host_cpu" != aarch64], [ABSENT_TAGS="$ABSENT_TAGS aarch64"])
AS_IF([test "$libc" != glibc], [ABSENT_TAGS="$ABSENT_TAGS glibc"])
AS_IF([test "$CXX" = no], [ABSENT_TAGS="$ABSENT_TAGS c++"])
AS_IF([test "$have_check" = no], [ABSENT_TAGS="$ABSENT_TAGS check"])
AS_CASE([$enable_static-$libc-$cross_compiling],
        [no-* | *-glibc-no], [test_static=no ABSENT_TAGS="$ABSENT_TAGS static"])
AM_CONDITIONAL([TEST_STATIC], [test "$test_static" != no])
AC_SUBST([ABSENT_TAGS])

AC_ARG_WITH([cooperative-gc],
            [AS_HELP_STRING([--with-cooperative-gc],
                            [stop threads at polls by default, and not by signal])])
AS_IF([test "$with_cooperative_gc" = yes],
      [suspension=SUSPEND_COOPERATIVE], [suspension=SUSPEND_PREEMPTIVE])
AC_DEFINE_UNQUOTED([DEFAULT_SUSPENSION], [$suspension], [How threads are stopped by default.])

AC_CONFIG_FILES([Makefile bdw-gc.pc gleaner-polls.pc])
AC_OUTPUT
