if ON_LINUX
bin_PROGRAMS += gcrun
dist_man_MANS += src/gcrun/gcrun.1
gcrun_SOURCES = src/gcrun/gcrun.c src/gcrun/command_line.c src/gcrun/command_line.h \
    $(gcrun_os_sources)
gcrun_CPPFLAGS = $(collector_cppflags)
# For the settings table alone.
gcrun_LDADD = libcollector.la
# The directories can be changed until the moment of installing, so config.h cannot have them.
gcrun_CPPFLAGS += -DEXEC_PREFIX='"$(exec_prefix)"' -DLIBRARY_DIRECTORY='"$(libdir)"'
endif
