/* The collector is a quiet guest in its process. */
#include "tests/support/cases.h"

#include "tests/linked/linux/process.h"

#include <link.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

TEST_WITH(small_program_gets_no_thread_or_descriptor, BEFORE_INIT)
{
    size_t descriptors = descriptor_count();
    GC_INIT();
    churn(MIB);
    collect();
    CHECK_THAT(thread_count(), ==, 1);
    CHECK_THAT(descriptor_count(), ==, descriptors);
}

TEST(fault_signals_are_left_alone)
{
    struct sigaction action;
    GC_enable_incremental();
    work_beside_a_large_heap();
    CHECK(sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    CHECK(sigaction(SIGBUS, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
}

/* A signal for the process goes to any thread that does not block it. */
TEST(helpers_take_no_signals)
{
    sigset_t wanted;
    int number;
    void *heap = work_beside_a_large_heap();
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    CHECK(pthread_sigmask(SIG_BLOCK, &wanted, NULL) == 0);
    CHECK(kill(getpid(), SIGUSR1) == 0);
    sleep_milliseconds(20);
    CHECK(sigwait(&wanted, &number) == 0);
    opaque_pointer(heap);
}

TEST_WITH(markers_follow_affinity, BEFORE_INIT)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    GC_INIT();
    GC_start_mark_threads();
    work_beside_a_large_heap();
    CHECK(GC_get_parallel() == 0);
    CHECK_THAT(thread_count(), <=, 2); /* one may work in the background even on one core */
}

TEST_WITH(helpers_leave_when_idle, UNLISTED)
{
    void *heap = work_beside_a_large_heap();
    collect();
    for (double end = seconds_now() + 60; thread_count() > 1 && seconds_now() < end;)
        sleep_milliseconds(100);
    CHECK_THAT(thread_count(), ==, 1);
    opaque_pointer(heap);
}

static int check_own_data(struct dl_phdr_info *module, size_t size UNUSED, void *checked)
{
    for (size_t i = 0; i < module->dlpi_phnum && strstr(module->dlpi_name, "libgc."); i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        void **words = (void **)((module->dlpi_addr + segment->p_vaddr) & -sizeof *words);
        for (size_t word = 0; word < segment->p_memsz / sizeof *words; word++)
            if (GC_base(words[word]) != NULL)
                FAIL("offset %#zx holds an object", (uintptr_t)&words[word] - module->dlpi_addr);
        ++*(size_t *)checked;
    }
    return 0;
}

/* The library's static data is a root like any other. */
TEST(own_data_keeps_no_object)
{
    void *heap = work_beside_a_large_heap();
    size_t checked = 0;
    for (size_t round = 1; round <= 8; round++) {
        opaque_pointer(GC_MALLOC(8 * MIB * round));
        dl_iterate_phdr(check_own_data, &checked);
        GC_gcollect_and_unmap();
    }
    if (checked == 0)
        skip("the collector is linked statically");
    opaque_pointer(heap);
}
