# The benchmarks, built only on request. They are linked without libtool, so they carry no run
# path and no wrapper script: the loader's search path alone decides which libgc.so.1 they get.
bench_link = $(CCLD) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -pthread -o $@
bench_libgc = -L.libs -lgc
bench_support = bench/common/support.h bench/common/menu.h bench/common/histogram.h
bench_collector = $(bench_support) bench/common/collector.c bench/common/collector.h

bench_programs = bench/workloads$(EXEEXT) bench/start-collector$(EXEEXT) \
	bench/start-malloc$(EXEEXT) bench/requests$(EXEEXT) bench/entry-points$(EXEEXT) \
	bench/mallocs$(EXEEXT) bench/large-heap$(EXEEXT) bench/habit-workloads$(EXEEXT) \
	bench/habit-workloads-static$(EXEEXT) bench/statics$(EXEEXT) bench/malloc-habits$(EXEEXT)
if HAVE_CXX
bench_programs += bench/containers$(EXEEXT)
endif
bench_suspend_programs = bench/suspend-unpolled$(EXEEXT) bench/suspend-polled$(EXEEXT) \
	bench/suspend-compiled$(EXEEXT)
bench_all_programs = bench/measure$(EXEEXT) $(bench_programs) $(bench_suspend_programs)
EXTRA_PROGRAMS += $(bench_all_programs)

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

bench_habits = $(bench_collector) bench/habits/main.c bench/habits/habits.h \
	bench/habits/control.c bench/habits/kinds.c bench/habits/roots.c bench/habits/shapes.c \
	bench/habits/tasks.c

bench_habit_workloads_SOURCES = $(bench_habits)
bench_habit_workloads_LINK = $(bench_link)
bench_habit_workloads_LDADD = $(bench_libgc)
bench_habit_workloads_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_habit_workloads_static_SOURCES = $(bench_habits)
bench_habit_workloads_static_LINK = $(bench_link)
bench_habit_workloads_static_LDADD = -L.libs -l:libgc.a
bench_habit_workloads_static_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_statics_SOURCES = $(bench_collector) bench/habits/statics.c bench/habits/habits.h
bench_statics_LINK = $(bench_link)
bench_statics_LDADD = $(bench_libgc)
bench_statics_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_containers_SOURCES = $(bench_collector) bench/habits/containers.cc
bench_containers_LINK = $(CXXLD) $(AM_CXXFLAGS) $(CXXFLAGS) $(LDFLAGS) -pthread -o $@
bench_containers_LDADD = -L.libs -l:libgctba.a $(bench_libgc)
bench_containers_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_start_collector_SOURCES = bench/startup/with_collector.c $(bench_support)
bench_start_collector_LINK = $(bench_link)
bench_start_collector_LDADD = $(bench_libgc)
bench_start_collector_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_start_malloc_SOURCES = bench/startup/with_malloc.c $(bench_support)
bench_start_malloc_LINK = $(bench_link)

bench_requests_SOURCES = bench/latency/main.c $(bench_collector)
bench_requests_LINK = $(bench_link)
bench_requests_LDADD = $(bench_libgc)
bench_requests_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_entry_points_SOURCES = $(bench_collector) bench/calls/main.c bench/calls/calls.h \
	bench/calls/allocation.c bench/calls/objects.c bench/calls/threads.c
bench_entry_points_LINK = $(bench_link)
bench_entry_points_LDADD = $(bench_libgc)
bench_entry_points_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_mallocs_SOURCES = bench/malloc/main.c $(bench_support)
bench_mallocs_LINK = $(bench_link)

bench_malloc_habits_SOURCES = bench/malloc/habits.c $(bench_support)
bench_malloc_habits_LINK = $(bench_link)

bench_large_heap_SOURCES = bench/scaling/main.c $(bench_collector)
bench_large_heap_LINK = $(bench_link)
bench_large_heap_LDADD = $(bench_libgc)
bench_large_heap_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_suspend = $(bench_collector) bench/suspend/main.c bench/suspend/suspend.h \
	bench/suspend/annotations.h bench/suspend/blocking.c bench/suspend/crew.c \
	bench/suspend/jobs.c bench/suspend/server.c bench/suspend/timer.c

bench_suspend_unpolled_SOURCES = $(bench_suspend)
bench_suspend_unpolled_LINK = $(bench_link)
bench_suspend_unpolled_LDADD = $(bench_libgc)
bench_suspend_unpolled_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_suspend_polled_SOURCES = $(bench_suspend)
bench_suspend_polled_CPPFLAGS = $(AM_CPPFLAGS) -DPOLLS_BY_HAND
bench_suspend_polled_LINK = $(bench_link)
bench_suspend_polled_LDADD = $(bench_libgc)
bench_suspend_polled_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_suspend_compiled_SOURCES = $(bench_suspend)
bench_suspend_compiled_CFLAGS = $(AM_CFLAGS) -DPOLLS_BY_COMPILER -fsanitize-coverage=trace-pc
bench_suspend_compiled_LINK = $(bench_link)
bench_suspend_compiled_LDADD = -L.libs -lgc-preload
bench_suspend_compiled_DEPENDENCIES = $(lib_LTLIBRARIES)

bench_driver = python3 $(srcdir)/bench/run.py --build .

bench-programs: $(bench_all_programs)

bench: bench/measure$(EXEEXT) $(bench_programs)
	$(bench_driver) $(BENCH_FLAGS)

bench-suspend: bench/measure$(EXEEXT) $(bench_suspend_programs)
	$(bench_driver) --section suspend $(BENCH_FLAGS)

PHONY_TARGETS += bench bench-programs bench-suspend
CLEANFILES += $(bench_all_programs) bench/results/* bench/inputs/*
EXTRA_DIST += bench/README.md bench/run.py bench/driver bench/clients bench/malloc/programs
