/* How to get from an x86-64 frame to its caller's, where DWARF's account of that is simple. */
#ifndef OS_LINUX_FRAME_RULE_H
#define OS_LINUX_FRAME_RULE_H

#include "os/range.h"

enum frame_kind {
    FRAME_UNUSUAL, /* it takes a full unwinder */
    FRAME_OUTERMOST,
    FRAME_BY_SP,
    FRAME_BY_FP,
};

/* The frame's top lies `words` above the stack pointer or the frame pointer. The return address is
 * the word below the top. */
struct frame_rule {
    unsigned words : 16;
    unsigned saved_fp : 8; /* how many words below the top; 0 if the register is untouched */
    unsigned kind : 2;
    unsigned may_go : 1; /* for the caller: the code can be unloaded */
};

/* `entry` is a frame description entry of .eh_frame, and `offset` counts from the code's start. */
struct frame_rule frame_rule_at(const uint8_t *entry, size_t offset);

#endif
