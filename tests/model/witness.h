/* A witness learns of one object's death, through a link or a finalizer. It must not hear of it
 * while the object is reachable, and nearly every witness must hear of it in the end. */
#ifndef TESTS_MODEL_WITNESS_H
#define TESTS_MODEL_WITNESS_H

#include "tests/model/object.h"

enum witness_method { SHORT_LINK, LONG_LINK, FINALIZER, METHOD_COUNT };

struct witness;

/* The witnesses of objects that are known to be unreachable. */
struct graveyard {
    struct witness *waiting;
    size_t buried, reclaimed;
};

struct witness *witness_new(char *object, struct shape shape, enum witness_method method);
void witness_check_alive(const struct witness *witness);

/* Withdraws the witness of a reachable object. */
void witness_cancel(struct witness *witness, char *object);

void graveyard_add(struct graveyard *graveyard, struct witness *witness);

/* Counts and dismisses the witnesses that have seen their object die. */
void graveyard_update(struct graveyard *graveyard);

#endif
