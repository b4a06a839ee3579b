#include "os/physical.h"

#include "os/linux/text_file.h"
#include "os/memory.h"

#include <unistd.h>

struct os_physical_memory os_physical_memory(void)
{
    size_t total = (size_t)sysconf(_SC_PHYS_PAGES) * os_page_size();
    char line[32];
    const char *text = line;
    uint64_t kibibytes;
    bool known = text_file_find("/proc/meminfo", "MemAvailable:", line, sizeof line) &&
                 text_take_number(&text, 10, &kibibytes);
    return (struct os_physical_memory){total, known ? kibibytes << 10 : total};
}
