/* A file that a setting names, written through a buffer and never left open. The first process of a
 * family writes FILE, and each of its descendants FILE.PID. The caller does the locking. */
#ifndef SRC_INSPECT_OUTPUT_H
#define SRC_INSPECT_OUTPUT_H

#include "src/base/settings.h"

enum { OUTPUT_BUFFER_BYTES = 64 << 10, OUTPUT_LONGEST_TEXT = 4096 };

struct output {
    const char *ending; /* follows whatever is written so far, to keep the file whole */
    size_t offset;      /* of the buffer's place in the file */
    size_t used;
    int error; /* the first; after it nothing is written */
    char path[SETTING_PATH_BYTES + sizeof ".4294967295"];
    char buffer[OUTPUT_BUFFER_BYTES];
};

/* Call it without the heap lock. NULL, after saying why, if the file cannot be written. */
struct output *output_create(const char *variable, const char *path);

/* Starts again from the beginning of `path`; or of a descendant's own file beside it. */
void output_begin(struct output *output, const char *path, bool as_descendant);

/* The text is OUTPUT_LONGEST_TEXT at most. */
void output_print(struct output *output, const char *format, ...) PRINTF_LIKE(2);

/* False if anything has failed to reach the file. That is said once. */
bool output_flush(struct output *output);

#endif
