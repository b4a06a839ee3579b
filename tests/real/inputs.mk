# What the cases read and run. The harness makes these in its work directory, with `build` set to
# Gleaner's build directory. Nothing here runs on Gleaner.
here := $(dir $(lastword $(MAKEFILE_LIST)))
top := $(here)../..
VPATH = $(here)clients
.DELETE_ON_ERROR:

page.html words.txt records.json: $(here)generate.py
	python3 $< $@ >$@

queens: $(here)programs/queens.c
	$(CC) -g $< -o $@

%.fas: %.lisp
	ecl --norc -o $@ --compile $< </dev/null

%.n: %.neko
	nekoc -o . $<

CRYSTAL = CRYSTAL_CACHE_DIR=$(CURDIR)/crystal-cache crystal build --no-debug

%.crystal: %.cr
	$(CRYSTAL) $< -o $@

%-mt.crystal: %.cr
	$(CRYSTAL) -Dpreview_mt $< -o $@

# Real clients, from Debian's source packages, built against a scratch installation. They carry no
# run path, so the loader decides which library they get.
prefix := $(CURDIR)/prefix

installed: $(wildcard $(top)/include/*.h $(top)/include/gc/*.h)
	rm -rf $(prefix)
	$(MAKE) -C $(build) install DESTDIR=$(CURDIR)/staged prefix=/
	mv staged $(prefix)
	test -f $(prefix)/include/gc/gc.h
	touch $@

libhomfly asymptote:
	$(here)debian-source.sh $@

GC_CPPFLAGS = -I$(prefix)/include -I$(prefix)/include/gc
GC_LDFLAGS = -L$(prefix)/lib

homfly: installed | libhomfly
	$(CC) -O2 -Werror=implicit-function-declaration $(GC_CPPFLAGS) libhomfly/lib/*.c \
	    libhomfly/test/test_example.c $(GC_LDFLAGS) -lgc -o $@

asy: installed | asymptote
	cd asymptote && autoheader && autoconf && ./configure --quiet --enable-gc=system \
	    --disable-gl --disable-lsp --disable-curl --disable-fftw --disable-gsl \
	    --disable-readline --disable-sigsegv \
	    CPPFLAGS="$(GC_CPPFLAGS)" LDFLAGS="$(GC_LDFLAGS)" CFLAGS=-O0 CXXFLAGS=-O0
	$(MAKE) -C asymptote asy
	cp asymptote/asy $@
