# The benchmarks, built only on request. They are linked without libtool, so they carry no run
# path and no wrapper script: the loader's search path alone decides which libgc.so.1 they get.
bench_link = $(CCLD) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -pthread -o $@
bench_libgc = -L.libs -lgc
bench_support = bench/common/support.h bench/common/menu.h
bench_collector = $(bench_support) bench/common/collector.c bench/common/collector.h

bench_programs = bench/measure bench/workloads
EXTRA_PROGRAMS += bench/measure bench/workloads

bench_measure_SOURCES = bench/common/measure.c $(bench_support)
bench_measure_LINK = $(bench_link)

bench_workloads_SOURCES = $(bench_collector) bench/collect/main.c bench/collect/workloads.h \
	bench/collect/bignums.c bench/collect/buffers.c bench/collect/documents.c \
	bench/collect/finalizers.c bench/collect/graph.c bench/collect/interpreter.c \
	bench/collect/lists.c bench/collect/persistent.c bench/collect/queue.c \
	bench/collect/strings.c bench/collect/table.c bench/collect/threads.c \
	bench/collect/trees.c bench/collect/vectors.c
bench_workloads_LINK = $(bench_link)
bench_workloads_LDADD = $(bench_libgc)
bench_workloads_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_driver = python3 $(srcdir)/bench/run.py --build .

bench-programs: $(bench_programs)

bench: bench-programs
	$(bench_driver) $(BENCH_FLAGS)

PHONY_TARGETS += bench bench-programs
CLEANFILES += $(bench_programs)
EXTRA_DIST += bench/run.py bench/driver
