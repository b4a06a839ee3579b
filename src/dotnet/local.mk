# The .NET runtime's standalone collector. It is loaded by its path, so it has no version.
if ON_LINUX
lib_LTLIBRARIES += libgc-dotnet.la
libgc_dotnet_la_SOURCES = \
    src/dotnet/anchors.c src/dotnet/anchors.h src/dotnet/cards.c src/dotnet/cards.h \
    src/dotnet/contexts.c src/dotnet/contexts.h src/dotnet/figures.c src/dotnet/figures.h \
    src/dotnet/finalization.c src/dotnet/finalization.h src/dotnet/handles.c src/dotnet/handles.h \
    src/dotnet/interface.h src/dotnet/layout.h src/dotnet/loading.c src/dotnet/methods.c \
    src/dotnet/methods.h src/dotnet/precise.c src/dotnet/precise.h src/dotnet/runtime.c \
    src/dotnet/runtime.h src/dotnet/steps.c src/dotnet/steps.h $(dotnet_os_sources)
libgc_dotnet_la_CPPFLAGS = $(collector_cppflags)
libgc_dotnet_la_CFLAGS = $(collector_cflags)
libgc_dotnet_la_LIBADD = libcollector.la
libgc_dotnet_la_LDFLAGS = $(collector_ldflags) -shared -avoid-version \
    -export-symbols-regex '^GC_(VersionInfo|Initialize)$$'
endif
