# What the cases read and run. The harness makes these in its work directory, with `build` set to
# Gleaner's build directory. Nothing here runs on Gleaner.
here := $(dir $(lastword $(MAKEFILE_LIST)))
top := $(here)../..
VPATH = $(here)clients $(top)/bench/clients
.DELETE_ON_ERROR:

page.html: text = web_page(500)
words.txt: text = prose(40000)
page.html words.txt: $(top)/bench/driver/texts.py
	PYTHONPATH=$(top) python3 -B -c 'from bench.driver import texts; print(texts.$(text), end="")' >$@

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
staged = $(CURDIR)/staged$(shell $(MAKE) -s -C $(build) --eval 'show: ; @echo $$($1)' show)
GC_CPPFLAGS = -I$(call staged,includedir) -I$(call staged,includedir)/gc
GC_LDFLAGS = -L$(call staged,libdir)

installed: $(shell find $(top)/include -name '*.h')
	rm -rf staged
	$(MAKE) -C $(build) install DESTDIR=$(CURDIR)/staged
	test -f $(call staged,includedir)/gc/gc.h
	touch $@

libhomfly asymptote:
	$(here)debian-source.sh $@

homfly: installed | libhomfly
	$(CC) -O2 -Werror=implicit-function-declaration $(GC_CPPFLAGS) libhomfly/lib/*.c \
	    libhomfly/test/test_example.c $(GC_LDFLAGS) -lgc -o $@

asy: installed | asymptote
	cd asymptote && ./configure --quiet --enable-gc=system \
	    --disable-gl --disable-lsp --disable-curl --disable-fftw --disable-gsl \
	    --disable-readline --disable-sigsegv \
	    CPPFLAGS="$(GC_CPPFLAGS)" LDFLAGS="$(GC_LDFLAGS)" CFLAGS=-O0 CXXFLAGS=-O0
	$(MAKE) -C asymptote asy
	cp asymptote/asy $@
