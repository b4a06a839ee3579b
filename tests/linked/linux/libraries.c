/* The data of libraries that come and go. The variable PLUGIN names one, built from plugin.c. */
#include "tests/support/cases.h"

#include <dlfcn.h>

#undef dlopen /* as from code that never saw gc.h */

static void *load_with(void *(*open)(const char *, int))
{
    const char *path = getenv("PLUGIN");
    CHECK(path);
    void *library = open(path, RTLD_NOW);
    if (!library)
        FAIL("%s", dlerror());
    return library;
}

static slot *find(void *library, const char *name)
{
    slot *slots = dlsym(library, name);
    CHECK(slots);
    return slots;
}

static void check_data(void *library)
{
    CHECK_SCANNED(find(library, "plugin_zeroed"));
    CHECK_SCANNED(find(library, "plugin_initialized"));
}

TEST_WITH(data, UNLISTED)
{
    collect();
    check_data(load_with(dlopen));
}

TEST_WITH(data_through_the_redirect, UNLISTED)
{
    check_data(load_with(GC_dlopen));
}

TEST_WITH(closed_and_opened_again, UNLISTED)
{
    for (int round = 0; round < 3; round++) {
        void *library = load_with(dlopen);
        struct watch *watch = watch_slots(find(library, "plugin_zeroed"));
        CHECK_KEPT(watch);
        CHECK(dlclose(library) == 0);
        if (dlopen(getenv("PLUGIN"), RTLD_NOW | RTLD_NOLOAD))
            skip("this libc never unloads a library");
        CHECK_RECLAIMED(watch);
    }
}

static void *_Atomic plugin;
static struct watch *shared_watch;

static void *hold_in_thread_locals(void *unused)
{
    await_stage(1);
    shared_watch = watch_slots(find(plugin, "plugin_per_thread"));
    scrub_stack();
    reach_stage(2);
    await_stage(3);
    return unused;
}

/* The thread is older than the library, so its copy of the data is in libc's heap. */
TEST_WITH(thread_locals, UNLISTED)
{
    pthread_t thread = start_thread(hold_in_thread_locals, NULL);
    plugin = load_with(dlopen);
    CHECK_SCANNED(find(plugin, "plugin_per_thread"));
    reach_stage(1);
    await_stage(2);
    CHECK_KEPT(shared_watch);
    reach_stage(3);
    join_thread(thread);
    CHECK_RECLAIMED(shared_watch);
}

static void *load_and_unload(void *unused)
{
    for (int round = 0; round < 200; round++) {
        void *library = load_with(dlopen);
        struct watch *watch = watch_slots(find(library, "plugin_zeroed"));
        watch_slots(find(library, "plugin_per_thread"));
        scrub_stack();
        CHECK_INTACT(watch);
        CHECK(dlclose(library) == 0);
    }
    reach_stage(1);
    return unused;
}

TEST_WITH(changing_during_collections, UNLISTED)
{
    static slot slots[BATCH];
    struct watch *watch = watch_slots(slots);
    pthread_t thread = start_thread(load_and_unload, NULL);
    while (!has_reached_stage(1)) {
        GC_gcollect();
        sleep_milliseconds(1);
    }
    join_thread(thread);
    CHECK_KEPT(watch);
}

static int GC_CALLBACK is_not_the_plugin(const char *name, void *start UNUSED, size_t size UNUSED)
{
    return !strstr(name, "plugin");
}

TEST_WITH(filtered_out, UNLISTED)
{
    static slot slots[BATCH];
    GC_register_has_static_roots_callback(is_not_the_plugin);
    CHECK_UNSCANNED(find(load_with(dlopen), "plugin_zeroed"));
    CHECK_SCANNED(slots);
}
