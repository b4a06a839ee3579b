/* The machine's memory, which the .NET runtime reports to programs. */
#ifndef OS_PHYSICAL_H
#define OS_PHYSICAL_H

#include <stddef.h>

struct os_physical_memory {
    size_t total;
    size_t available; /* with what the system could take back from its caches */
};

struct os_physical_memory os_physical_memory(void);

#endif
