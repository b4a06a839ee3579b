# libgctba holds the one function that gc_cpp.h calls. libgccpp also replaces the global new.
if HAVE_CXX
lib_LTLIBRARIES += libgccpp.la libgctba.la
endif

cpp_cppflags = $(AM_CPPFLAGS) -DGC_BUILD
cpp_cxxflags = -std=c++14 -Wall -Wextra -Wconversion -fvisibility=hidden
cpp_ldflags = -version-info 6:0:5

libgctba_la_SOURCES = src/cpp/bad_alloc.cc
libgctba_la_CPPFLAGS = $(cpp_cppflags)
libgctba_la_CXXFLAGS = $(cpp_cxxflags)
libgctba_la_LDFLAGS = $(cpp_ldflags) -no-undefined

libgccpp_la_SOURCES = src/cpp/bad_alloc.cc src/cpp/global_new.cc
libgccpp_la_CPPFLAGS = $(cpp_cppflags)
libgccpp_la_CXXFLAGS = $(cpp_cxxflags)
libgccpp_la_LDFLAGS = $(cpp_ldflags) -no-undefined
libgccpp_la_LIBADD = libgc.la
