/* Reading the kernel's text files with no allocation and little stack. */
#ifndef OS_LINUX_TEXT_FILE_H
#define OS_LINUX_TEXT_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns false to stop the reading. The line has no newline, and a very long one is cut short. */
typedef bool line_visitor(const char *line, void *context);

/* False when the file could not be opened, or a read failed. */
bool text_file_each_line(const char *path, line_visitor *visit, void *context);

/* Copies what follows `prefix` on the first line that starts with it. */
bool text_file_find(const char *path, const char *prefix, char *rest, size_t capacity);

/* Skips blanks, reads an unsigned number in base 10 or 16, and moves `*text` past it. */
bool text_take_number(const char **text, unsigned base, uint64_t *number);

/* Visits the entries of a directory whose names are numbers. */
bool directory_each_number(const char *path, void (*visit)(uint32_t number, void *context),
                           void *context);

#endif
