#include "tests/hardening/chain.h"

enum { MAX_LINKS = 400, MOST_REFUSALS = 20 };

struct link {
    struct link *next;
    unsigned char *payload;
};

struct allocations allocations;

static bool must_free;

void choose_allocator(const char *name)
{
    const char *mode = getenv("GC_MODE");
    GC_INIT();
    allocations.use_malloc = strcmp(name, "malloc") == 0;
    must_free = allocations.use_malloc && mode && strcmp(mode, "quarantine") == 0;
    CHECK(allocations.use_malloc || strcmp(name, "GC_malloc") == 0);
    void *probe = allocate(1, false);
    CHECK(!probe || GC_base(probe) == probe);
}

void *allocate(size_t size, bool has_pointers)
{
    void *object = allocations.use_malloc ? malloc(size)
                   : has_pointers         ? GC_MALLOC(size)
                                          : GC_MALLOC_ATOMIC(size);
    if (object)
        allocations.bytes += size;
    else
        allocations.refusals++;
    return object;
}

void release(void *object)
{
    if (allocations.use_malloc)
        free(object);
    else
        GC_FREE(object);
}

static size_t payload_size(uint64_t key)
{
    return 1 + (key >> 32) % (key % 2048 == 0 ? 256 * KIB : key % 32 == 0 ? 4 * KIB : 128);
}

static int payload_byte(uint64_t key)
{
    return (int)(key >> 16 & 0xff);
}

/* It comes out shorter when memory is refused. Each refusal costs collections, so it gives up. */
struct chain chain_new(uint64_t *random)
{
    struct chain chain = {.seed = random_below(random, UINT32_MAX)};
    size_t wanted = allocations.refusals < MOST_REFUSALS ? random_below(random, MAX_LINKS) : 0;
    for (; chain.length < wanted; chain.length++) {
        uint64_t key = scramble(chain.seed + chain.length);
        struct link *link = allocate(sizeof *link, true);
        if (!link || !(link->payload = allocate(payload_size(key), false)))
            break;
        memset(link->payload, payload_byte(key), payload_size(key));
        link->next = chain.first;
        chain.first = link;
    }
    return chain;
}

void chain_check(const struct chain *chain)
{
    size_t left = chain->length;
    for (const struct link *link = chain->first; link; link = link->next) {
        CHECK(left-- > 0);
        uint64_t key = scramble(chain->seed + left);
        CHECK(is_filled(link->payload, payload_byte(key), payload_size(key)));
    }
    CHECK_THAT(left, ==, 0);
    GC_SAFEPOINT();
}

/* Most chains are left to the collector, unless it reclaims only what was freed. */
void chain_drop(struct chain *chain)
{
    chain_check(chain);
    struct link *link = must_free || chain->seed % 4 == 0 ? chain->first : NULL;
    *chain = (struct chain){0};
    for (struct link *next; link; link = next) {
        next = link->next;
        release(link->payload);
        release(link);
    }
}

void chain_renew(struct chain *chain, uint64_t *random)
{
    struct chain fresh = chain_new(random);
    chain_drop(chain);
    *chain = fresh;
}
