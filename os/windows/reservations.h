/* The space is reserved a piece at a time, as it is mapped, because watching writes costs kernel
 * memory for every page that is reserved. No call on memory may cross from one piece to another. */
#ifndef OS_WINDOWS_RESERVATIONS_H
#define OS_WINDOWS_RESERVATIONS_H

#include "os/range.h"

enum { RESERVATION_BYTES = 128 << 20 };

/* What os_space_claim chose. */
extern struct range claimed_space;

static inline struct range part_in_first_reservation(struct range range)
{
    return range_overlap(range,
                         range_at(align_down(range.start, RESERVATION_BYTES), RESERVATION_BYTES));
}

#define for_each_reservation(part, whole)                                                          \
  for (struct range part = part_in_first_reservation(whole); !range_is_empty(part);                \
       (part) = part_in_first_reservation((struct range){(part).end, (whole).end}))

#endif
