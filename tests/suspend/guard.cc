// The scope guard, and exceptions that pass out of a blocking region. Run it in cooperative mode,
// where a collection completes only if the waiting thread is really in a region. An allocation
// would end the program if the thread were still in one afterwards.
#define GC_THREADS
#include <gc/gc_coop.h>

#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

static void require(bool condition, const char *what)
{
    if (!condition) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::_Exit(EXIT_FAILURE);
    }
}

static void *throw_number(void *)
{
    throw 1;
}

static void *throw_from_callback(void *)
{
    return GC_call_with_gc_active(throw_number, nullptr);
}

static void throw_from_guard()
{
    gc_blocking_region outer;
    gc_blocking_region inner;
    throw_number(nullptr);
}

template <typename Body> static void check_unwinds(Body body)
{
    try {
        body();
        require(false, "the exception arrives");
    } catch (int) {
        require(GC_MALLOC(8) != nullptr, "allocation works again");
    }
}

int main()
{
    GC_INIT();
    std::promise<void> blocked, collected;
    static GC_hidden_pointer link;
    std::thread waiter([&] {
        void *volatile object = GC_MALLOC(8);
        link = GC_HIDE_POINTER(object);
        GC_general_register_disappearing_link(reinterpret_cast<void **>(&link), object);
        {
            gc_blocking_region region;
            blocked.set_value();
            collected.get_future().wait();
        }
        require(link == GC_HIDE_POINTER(object), "the waiter's object is kept");
        require(GC_MALLOC(8) != nullptr, "the region ends with its scope");
    });
    blocked.get_future().wait();
    GC_word before = GC_get_gc_no();
    GC_gcollect();
    require(GC_get_gc_no() > before, "a collection completes beside the guard");
    collected.set_value();
    waiter.join();

    check_unwinds(throw_from_guard);
    check_unwinds([] { GC_do_blocking(throw_number, nullptr); });
    check_unwinds([] { GC_do_blocking(throw_from_callback, nullptr); });
    std::puts("ok");
}
