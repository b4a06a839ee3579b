/* The loader's list of modules. It is read with no lock, so the world must be stopped. */
#ifndef OS_LINUX_LOADER_H
#define OS_LINUX_LOADER_H

#include "os/range.h"

#include <elf.h>

struct module {
    const char *path;
    uintptr_t bias; /* what the loader added to the addresses in the file */
    const Elf64_Phdr *headers;
    size_t header_count;
};

static inline const Elf64_Phdr *module_header(const struct module *module, uint32_t type)
{
    for (size_t i = 0; i < module->header_count; i++)
        if (module->headers[i].p_type == type)
            return &module->headers[i];
    return NULL;
}

/* Visits the program, then its libraries in the order of loading. False if one could not be read.
 */
bool loader_each_module(void (*visit)(const struct module *module, void *context), void *context);

/* Whether the list can be unsafe while it is said to be growing. Each libc's folder says. */
extern const bool loader_drops_while_adding;

#endif
