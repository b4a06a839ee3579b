/* Links and finalizers as witnesses of death. */
#include "tests/model/witness.h"

struct witness {
    _Atomic hidden_pointer object; /* zero once it has died */
    struct shape shape;
    enum witness_method method;
    struct witness *next;
};

static void GC_CALLBACK finalize(void *object, void *data)
{
    struct witness *witness = data;
    object_check(object, witness->shape, SIZE_MAX);
    CHECK(atomic_exchange(&witness->object, 0) == hide(object));
}

static void **link_of(struct witness *witness)
{
    return (void **)&witness->object;
}

struct witness *witness_new(char *object, struct shape shape, enum witness_method method)
{
    struct witness *witness = unscanned_memory(sizeof *witness);
    witness->object = hide(object);
    witness->shape = shape;
    witness->method = method;
    if (method == SHORT_LINK)
        CHECK(GC_general_register_disappearing_link(link_of(witness), object) == GC_SUCCESS);
    else if (method == LONG_LINK)
        CHECK(GC_register_long_link(link_of(witness), object) == GC_SUCCESS);
    else
        GC_register_finalizer_no_order(object, finalize, witness, NULL, NULL);
    return witness;
}

void witness_check_alive(const struct witness *witness)
{
    if (!witness->object)
        FAIL("a reachable object (kind %d, %zu bytes) was %s, after %zu cycles",
             witness->shape.kind, witness->shape.size,
             witness->method == FINALIZER ? "finalized" : "unlinked", (size_t)GC_get_gc_no());
}

void witness_cancel(struct witness *witness, char *object)
{
    witness_check_alive(witness);
    if (witness->method == SHORT_LINK) {
        CHECK(GC_unregister_disappearing_link(link_of(witness)));
    } else if (witness->method == LONG_LINK) {
        CHECK(GC_unregister_long_link(link_of(witness)));
    } else {
        GC_finalization_proc old_finalizer = NULL;
        void *old_data = NULL;
        GC_register_finalizer_no_order(object, NULL, NULL, &old_finalizer, &old_data);
        CHECK(old_finalizer == finalize && old_data == witness);
    }
    free(witness);
}

void graveyard_add(struct graveyard *graveyard, struct witness *witness)
{
    witness->next = graveyard->waiting;
    graveyard->waiting = witness;
    graveyard->buried++;
}

void graveyard_update(struct graveyard *graveyard)
{
    for (struct witness **link = &graveyard->waiting; *link;) {
        struct witness *witness = *link;
        GC_SAFEPOINT();
        if (witness->object) {
            link = &witness->next;
        } else {
            *link = witness->next;
            graveyard->reclaimed++;
            free(witness);
        }
    }
}
