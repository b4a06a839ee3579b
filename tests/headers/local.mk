# `make check-headers` compiles the public headers, compares them with libgc's, and runs the C++ test.
EXTRA_DIST += tests/headers/check.sh tests/headers/layout.cc
EXTRA_PROGRAMS += tests/headers/cpp
CLEANFILES += tests/headers/cpp$(EXEEXT)
PHONY_TARGETS += check-headers

tests_headers_cpp_SOURCES = tests/headers/cpp.cc
tests_headers_cpp_LDADD = libgccpp.la libgc.la
tests_headers_cpp_LDFLAGS = -no-install

check-headers: tests/headers/cpp$(EXEEXT)
	$(srcdir)/tests/headers/check.sh $(srcdir)/include
	$(EMULATOR) tests/headers/cpp$(EXEEXT)
