/* Reading /proc/self, and restricting the test's own process. */
#include "tests/support/test.h"

#include "tests/linked/linux/process.h"

#include <dirent.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

size_t resident_bytes(void)
{
    char line[256], *second;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof line, file) && (second = strchr(line, ' ')));
    fclose(file);
    return strtoull(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

static size_t count_entries(const char *path)
{
    size_t count = 0;
    DIR *directory = opendir(path);
    CHECK(directory);
    for (struct dirent *entry; (entry = readdir(directory));)
        count += entry->d_name[0] != '.';
    closedir(directory);
    return count;
}

size_t thread_count(void)
{
    return count_entries("/proc/self/task");
}

size_t descriptor_count(void)
{
    return count_entries("/proc/self/fd");
}

void *map_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

/* Spelled out, because musl-gcc does not see the kernel's headers. */
void forbid_system_call(long number, int error)
{
    enum { LOAD_WORD = 0x20, JUMP_IF_EQUAL = 0x15, RETURN = 0x06, FILTER_MODE = 2 };
    const uint32_t allow = 0x7fff0000, kill = 0x80000000, fail = 0x00050000;
    struct instruction {
        uint16_t code;
        uint8_t if_true, if_false;
        uint32_t operand;
    } filter[] = {
        {LOAD_WORD, 0, 0, 0},
        {JUMP_IF_EQUAL, 0, 1, (uint32_t)number},
        {RETURN, 0, 0, error ? fail | (uint32_t)error : kill},
        {RETURN, 0, 0, allow},
    };
    struct {
        unsigned short length;
        struct instruction *instructions;
    } program = {LENGTH(filter), filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) || prctl(PR_SET_SECCOMP, FILTER_MODE, &program))
        skip("no seccomp filters");
}

void *work_beside_a_large_heap(void)
{
    size_t count = 500000;
    void **table = GC_MALLOC(count * sizeof *table);
    for (size_t i = 0; i < count; i++)
        table[i] = GC_MALLOC(56);
    churn_through_cycles(3);
    return opaque_pointer(table);
}
