/* Names for addresses. None of this calls malloc, or takes a lock. */
#ifndef OS_SYMBOLS_H
#define OS_SYMBOLS_H

#include "os/range.h"

typedef void os_name_visitor(uintptr_t address, const char *name, void *context);

/* Names those of the return addresses that lie in the same module as `wanted`, if it lies in one.
 * Code that was inlined has several names, which come together, innermost first. */
void os_name_code(uintptr_t wanted, const uintptr_t *addresses, size_t count,
                  os_name_visitor *visit, void *context);

/* Names the variable, or else the module or the mapping, that holds `address`. */
void os_name_data(uintptr_t address, char *name, size_t capacity);

/* Visits the lines of the list of mappings, in the form that pprof reads. */
void os_each_mapping_line(bool (*visit)(const char *line, void *context), void *context);

enum { OS_NAME_BYTES = 16 };

/* Each is any bytes at all, or empty. */
void os_name_thread(char name[OS_NAME_BYTES]);
void os_name_process(char name[OS_NAME_BYTES]);

#endif
