#include "src/heap/kinds.h"

#define CONSERVATIVE .layout = LAYOUT_CONSERVATIVE, .descriptor_adds_size = true

struct kind kinds[KIND_COUNT] = {
    [KIND_POINTER_FREE] = {.layout = LAYOUT_NO_POINTERS},
    [KIND_NORMAL] = {CONSERVATIVE, .zeroed = true},
    [KIND_UNCOLLECTABLE] = {CONSERVATIVE, .zeroed = true, .uncollectable = true},
    [KIND_POINTER_FREE_UNCOLLECTABLE] = {.layout = LAYOUT_NO_POINTERS, .uncollectable = true},
    [KIND_MALLOC] = {CONSERVATIVE},
};

unsigned next_kind = FIRST_NEW_KIND;
static bool client_code;

unsigned kinds_add(struct kind kind)
{
    if (next_kind == KIND_MALLOC)
        return KIND_COUNT;
    kinds[next_kind] = kind;
    client_code |= kind.layout == LAYOUT_CLIENT_CODE;
    return next_kind++;
}

bool kinds_run_client_code(void)
{
    return client_code;
}

bool kinds_have_disclaim_procedures(void)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        if (kinds[kind].disclaim != NULL)
            return true;
    return false;
}

enum layout layout_of_descriptor(GC_word descriptor, bool adds_size)
{
    GC_word tag = descriptor & GC_DS_TAGS;
    if (descriptor == GC_DS_LENGTH)
        return adds_size ? LAYOUT_CONSERVATIVE : LAYOUT_NO_POINTERS;
    return tag == GC_DS_LENGTH || tag == GC_DS_BITMAP ? LAYOUT_DESCRIBED : LAYOUT_CLIENT_CODE;
}
