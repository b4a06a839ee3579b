/* Handles that are closed by finalizers, and found again through a table of weak links. */
#include "bench/collect/workloads.h"

enum { STATE_SIZE = 40 };

typedef struct {
    size_t id;
    unsigned char *state;
    bool is_open;
} Handle;

static size_t opened, closed;

static void GC_CALLBACK close_handle(void *object, void *unused)
{
    (void)unused;
    Handle *handle = object;
    require(handle->is_open, "a handle is finalized once");
    require(handle->state[0] == (unsigned char)handle->id, "a finalizer finds its object's state");
    handle->is_open = false;
    closed++;
}

static Handle *open_handle(size_t id)
{
    Handle *handle = GC_NEW(Handle);
    *handle = (Handle){id, GC_MALLOC_ATOMIC(STATE_SIZE), true};
    memset(handle->state, (unsigned char)id, STATE_SIZE);
    GC_REGISTER_FINALIZER(handle, close_handle, NULL, NULL, NULL);
    opened++;
    return handle;
}

static void *GC_CALLBACK follow(void *link)
{
    return *(void **)link;
}

/* Links live in pointer-free memory, so they do not keep their handles. */
static Handle *find_or_open(void **links, size_t id)
{
    Handle *handle = GC_call_with_alloc_lock(follow, &links[id]);
    if (handle == NULL) {
        links[id] = handle = open_handle(id);
        require(GC_GENERAL_REGISTER_DISAPPEARING_LINK(&links[id], handle) == GC_SUCCESS,
                "a link that has disappeared can be registered again");
    }
    require(handle->id == id && handle->is_open, "a link leads to its own, open handle");
    return handle;
}

uint64_t run_finalizers(double scale)
{
    Random random = {8};
    size_t ids = scaled(1000000, scale);
    size_t in_use_count = scaled(20000, scale);
    void **links = GC_MALLOC_ATOMIC(ids * sizeof(void *));
    memset(links, 0, ids * sizeof(void *));
    Handle **in_use = GC_MALLOC(in_use_count * sizeof(Handle *));

    uint64_t checksum = 0;
    for (size_t step = scaled(2000000, scale); step > 0; step--) {
        Handle **slot = &in_use[step % in_use_count];
        require(*slot == NULL || (*slot)->is_open, "a handle in use stays open");
        *slot = find_or_open(links, random_below(&random, ids));
        checksum = mix(checksum, (*slot)->id);
    }
    GC_gcollect();
    GC_invoke_finalizers();
    require(closed + in_use_count + opened / 10 + 100 >= opened, "dropped handles are finalized");
    GC_reachable_here(in_use);
    GC_reachable_here(links);
    return checksum;
}
