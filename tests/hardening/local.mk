# Long runs, failing system calls, fuzzing and great sizes. `make check` runs a little of each.
if ON_LINUX
hardening_workload = $(test_support) tests/hardening/workload.c tests/hardening/workload.h \
	tests/hardening/chain.c tests/hardening/chain.h
hardening_usage = tests/hardening/usage.c tests/hardening/usage.h

check_LTLIBRARIES += tests/hardening/shelf.la
tests_hardening_shelf_la_SOURCES = tests/hardening/shelf.c
tests_hardening_shelf_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere

check_PROGRAMS += tests/hardening/soak
tests_hardening_soak_SOURCES = $(hardening_workload) $(hardening_usage) tests/hardening/soak.c
tests_hardening_soak_LDFLAGS = $(test_ldflags)
tests_hardening_soak_LDADD = libgc.la -ldl

# All the modes together use SOAK_PERCENT of one processor.
SOAK_SECONDS = 3600
SOAK_PERCENT = 25
PHONY_TARGETS += soak
soak: tests/hardening/soak tests/hardening/shelf.la libgc-preload.la
	$(srcdir)/tests/hardening/soak.sh $(SOAK_SECONDS) $(SOAK_PERCENT)

if ON_GLIBC
check_PROGRAMS += tests/hardening/faults tests/hardening/victim
endif
tests_hardening_faults_SOURCES = $(test_support) tests/hardening/faults.c \
	tests/hardening/tracer.c tests/hardening/tracer.h
tests_hardening_faults_LDFLAGS = $(test_ldflags)
tests_hardening_faults_LDADD = libgc.la
tests_hardening_victim_SOURCES = $(hardening_workload) tests/hardening/victim.c
tests_hardening_victim_LDFLAGS = $(test_ldflags)
tests_hardening_victim_LDADD = libgc.la -ldl

check_PROGRAMS += tests/hardening/destitute tests/hardening/spike
tests_hardening_destitute_SOURCES = $(test_support) $(hardening_usage) tests/hardening/destitute.c
tests_hardening_destitute_LDFLAGS = $(test_ldflags)
tests_hardening_destitute_LDADD = libgc.la
tests_hardening_spike_SOURCES = $(test_support) $(hardening_usage) tests/hardening/spike.c
tests_hardening_spike_LDFLAGS = $(test_ldflags)
tests_hardening_spike_LDADD = libgc.la

fuzz_sources = $(test_support) src/api/host.c tests/hardening/fuzz/targets.c \
	tests/hardening/fuzz/targets.h tests/hardening/fuzz/parsers.c tests/hardening/fuzz/calls.c
check_PROGRAMS += tests/hardening/replay
tests_hardening_replay_SOURCES = $(fuzz_sources) tests/hardening/fuzz/replay.c
tests_hardening_replay_CPPFLAGS = $(collector_cppflags)
tests_hardening_replay_LDFLAGS = $(test_ldflags)
tests_hardening_replay_LDADD = libcollector.la

# Two programs from the same sources. The collector reads memory that AddressSanitizer forbids, and
# a record of its comparisons would keep objects alive. It also adds 0 to an empty vector's NULL.
FUZZ_SECONDS = 30
FUZZ_CC = clang
fuzz_inputs = $(fuzz_sources) $(collector_sources)
fuzz_flags_parsers = -fsanitize=address
fuzz_flags_calls = -fno-sanitize-coverage=trace-cmp -fno-sanitize=pointer-overflow
fuzz/parsers fuzz/calls: $(fuzz_inputs) os/linux/descriptors.c
	$(AM_V_GEN)$(MKDIR_P) fuzz && $(FUZZ_CC) $(DEFS) -I. $(tests_hardening_replay_CPPFLAGS) -O1 -g \
	    -pthread -fexceptions -fsanitize=fuzzer,undefined -fno-sanitize-recover=all \
	    $(fuzz_flags_$(@F)) -o $@ $(addprefix $(srcdir)/,$(filter %.c,$(fuzz_inputs)))
PHONY_TARGETS += fuzz
fuzz: fuzz/parsers fuzz/calls
	$(srcdir)/tests/hardening/fuzz/fuzz.sh $(FUZZ_SECONDS) $(FUZZ_TARGETS)
CLEANFILES += fuzz/parsers fuzz/calls

check_PROGRAMS += tests/hardening/scale
tests_hardening_scale_SOURCES = $(test_support) $(hardening_usage) tests/hardening/scale.c
tests_hardening_scale_LDFLAGS = $(test_ldflags)
tests_hardening_scale_LDADD = libgc.la

SCALE_HEAP_MIB = 16384
with_preload = LD_PRELOAD=$(abs_builddir)/.libs/libgc-preload.so
PHONY_TARGETS += check-scale
check-scale: tests/hardening/scale libgc-preload.la
	tests/hardening/scale threads 10000
	$(with_preload) tests/hardening/scale threads 10000
	$(with_preload) tests/hardening/scale mappings 60000
	tests/hardening/scale finalizers 10000000
	tests/hardening/scale heap $(SCALE_HEAP_MIB)
endif

EXTRA_DIST += tests/hardening/runs tests/hardening/soak.sh tests/hardening/fuzz/fuzz.sh \
	tests/hardening/fuzz/corpus
