/* The heap profile: estimates, from samples, of what each site has allocated and of what it still
 * has. Except for the first, these need the heap lock. */
#ifndef SRC_INSPECT_PROFILE_H
#define SRC_INSPECT_PROFILE_H

#include "src/heap/object.h"

/* If GC_PROFILE asks for it. */
void profile_start(void);

bool profile_is_on(void);

/* `path` is NULL for the usual file. False after saying what went wrong. */
bool profile_write(const char *path);

/* SITE_UNKNOWN unless the object was sampled. */
uint32_t profile_site_of(const struct object *object);

#endif
