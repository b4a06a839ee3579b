/* A watch follows a batch of objects without keeping them, and tells what became of them.
 *
 * "Kept" is exact: every object must survive unchanged. "Reclaimed" allows a tenth to survive,
 * since a stale word in a register or on the stack may keep any one object. */
#ifndef TESTS_SUPPORT_WATCH_H
#define TESTS_SUPPORT_WATCH_H

#include <stddef.h>

enum {
    BATCH = 100,           /* the most objects that one watch follows */
    MOST = BATCH * 9 / 10, /* how many of a batch must be found dead */
    WATCHED_SIZE = 64,     /* of the objects that a watch makes itself */
};

typedef void *volatile slot;

struct watch;

struct watch *watch_new(void);

/* Follows an object whose contents are the caller's affair. Returns it. */
void *watch_object(struct watch *watch, void *object);

/* Makes an object with known contents, and follows it. */
void *watch_allocate(struct watch *watch);

/* Makes a batch, and stores the only pointers to it, `offset` bytes into each object. */
struct watch *watch_slots_at(slot *slots, size_t offset);
struct watch *watch_slots(slot *slots);

/* The same, in the first slot of each of BATCH pages. */
enum { PAGE_SLOTS = 4096 / sizeof(slot) };
struct watch *watch_pages(slot *table);

void clear_slots(slot *slots);

size_t watch_survivors(const struct watch *watch);

/* Checks, without collecting, that no object has been lost so far. */
#define CHECK_INTACT(watch) check_intact(watch, __FILE__, __LINE__)

/* These collect first. */
#define CHECK_KEPT(watch) check_kept(watch, __FILE__, __LINE__)
#define CHECK_RECLAIMED(watch) check_reclaimed(watch, __FILE__, __LINE__)

/* Checks that pointers in these BATCH slots keep objects, and that nothing else did. */
#define CHECK_SCANNED(slots) check_scanned(slots, __FILE__, __LINE__)
#define CHECK_UNSCANNED(slots) check_unscanned(slots, __FILE__, __LINE__)

void check_intact(const struct watch *watch, const char *file, int line);
void check_kept(const struct watch *watch, const char *file, int line);
void check_reclaimed(const struct watch *watch, const char *file, int line);
void check_scanned(slot *slots, const char *file, int line);
void check_unscanned(slot *slots, const char *file, int line);

#endif
