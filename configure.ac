AC_INIT([Gleaner], [0.1.0], [], [gleaner])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AS
AM_PROG_AR
LT_INIT([win32-dll pic-only])

AM_CONDITIONAL([HAVE_CXX], [true])
AM_CONDITIONAL([ON_LINUX], [true])
AM_CONDITIONAL([ON_WINDOWS], [false])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
