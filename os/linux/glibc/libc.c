/* Where glibc keeps thread-local data. A thread's descriptor leads to all of it:
 *
 *   static data    beside the descriptor, which for all but the main thread is in the stack
 *   pthread keys   the first 32 in the descriptor, and each further 32 in a block from malloc
 *   dynamic data   of libraries loaded later, in blocks from malloc that a table lists
 */
#include "os/linux/loader.h"
#include "os/linux/reserved_signal.h"
#include "os/memory.h"
#include "os/thread.h"

#include "machine.h"

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>

/* glibc uses it to make every thread change its user id. */
const int reserved_signal = 33;

const bool loader_drops_while_adding = false;

enum { KEY_BLOCKS = 32, KEY_BLOCK_BYTES = 32 * 16, MOST_MODULES = 1 << 16 };

/* Between the thread pointer and the data above it. glibc leaves more than this spare at the end.
 */
enum { MOST_PADDING = 256 };

struct local_block {
    uintptr_t start; /* entry -1 holds the table's length here */
    void *allocation;
};

static size_t key_blocks_offset;
static size_t descriptor_size;
static size_t static_size; /* with the descriptor */

/* The table of key blocks follows the first block, and starts with its address. */
static size_t find_key_blocks(uintptr_t descriptor)
{
    for (size_t offset = KEY_BLOCK_BYTES;; offset += sizeof(uintptr_t))
        if (*(const uintptr_t *)(descriptor + offset) == descriptor + offset - KEY_BLOCK_BYTES)
            return offset;
}

static int add_static_size(struct dl_phdr_info *module, size_t size, void *total)
{
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total +=
                align_up(module->dlpi_phdr[i].p_memsz, module->dlpi_phdr[i].p_align);
    return 0;
}

void os_thread_locals_prepare(void)
{
    key_blocks_offset = find_key_blocks((uintptr_t)pthread_self());
    const uint32_t *size = dlsym(RTLD_DEFAULT, "_thread_db_sizeof_pthread");
    void (*static_info)(size_t * size, size_t * alignment) = NULL;
    *(void **)&static_info = dlsym(RTLD_DEFAULT, "_dl_get_tls_static_info");
    /* A static program has neither symbol. Its descriptor's later fields are in reach of this. */
    descriptor_size = size != NULL ? *size : key_blocks_offset + 2 * KEY_BLOCK_BYTES;
    /* glibc's total leaves out a descriptor that lies below the thread pointer. */
    size_t below = machine_descriptor_offset();
    size_t total = below != 0 ? MOST_PADDING : descriptor_size, alignment;
    if (static_info != NULL)
        static_info(&total, &alignment);
    else
        dl_iterate_phdr(add_static_size, &total);
    static_size = below + total;
}

/* The thread may have been stopped as it freed a block, or moved the table. */
static bool each_dynamic_block(const struct local_block *table, range_visitor *visit, void *context)
{
    size_t length = table[-1].start;
    if (length > MOST_MODULES)
        return false;
    for (size_t module = 1; module <= length; module++) {
        uintptr_t allocation = (uintptr_t)table[module].allocation;
        if (allocation == 0)
            continue;
        if (!os_memory_is_mapped(range_at(allocation - 2 * sizeof(size_t), 2 * sizeof(size_t))))
            return false;
        struct range block = range_at(allocation, malloc_usable_size((void *)allocation));
        if (!os_memory_is_mapped(block))
            return false;
        visit(block, context);
    }
    return true;
}

bool os_thread_each_local(const struct os_thread *thread, struct range stack, range_visitor *visit,
                          void *context)
{
    uintptr_t descriptor = thread->handle;
    if (!range_holds(stack, descriptor)) {
        uintptr_t start = machine_static_locals(descriptor, descriptor_size, static_size);
        visit(range_at(start, static_size), context);
    }
    const uintptr_t *key_blocks = (const uintptr_t *)(descriptor + key_blocks_offset);
    for (size_t i = 1; i < KEY_BLOCKS; i++)
        if (key_blocks[i] != 0)
            visit(range_at(key_blocks[i], KEY_BLOCK_BYTES), context);
    const struct local_block *const *table =
        (const void *)machine_block_table_slot(descriptor, descriptor_size);
    return each_dynamic_block(*table, visit, context);
}
