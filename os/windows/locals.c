/* Where Windows keeps thread-local data. A thread's environment block leads to all of it:
 *
 *   slots      of TlsAlloc: the first 64 in the block, and 1024 more on the heap
 *   copies     of each image's .tls section, on the heap, in a table indexed by image
 *   FLS slots  of FlsAlloc, on the heap
 *
 * What is not mapped holds nothing of the program's. */
#include "os/windows/locals.h"

#include "os/memory.h"
#include "os/windows/holds.h"
#include "os/windows/images.h"
#include "os/windows/reservations.h"

enum { COPIES_OFFSET = 0x58, FLS_OFFSET = 0x17c8, EXPANSION_SLOTS = 1024 };
enum { FLS_FLAT_SLOTS = 128, FLS_CHUNKS = 8, FLS_FIRST_CHUNK_SLOTS = 16 };
enum { REALLOC_STACK_BYTES = 16 << 10 }; /* more than it takes */

/* Windows 10 changed from the first form to the second, in which each chunk has a word of header
 * and twice the slots of the one before. */
struct fls_data {
    LIST_ENTRY link;
    union {
        uintptr_t slots[FLS_FLAT_SLOTS];
        uintptr_t chunks[FLS_CHUNKS];
    };
};

/* The collector's threads, callbacks and objects outlive whoever loaded it, so it stays. */
void os_thread_locals_prepare(void)
{
    KEEP_LAST_ERROR;
    static const WCHAR inside_this_image;
    HMODULE image;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &inside_this_image, &image);
}

static void visit_copy_of(const struct image *image, void *context)
{
    const struct locals_walk *walk = context;
    const IMAGE_TLS_DIRECTORY *locals = image_locals(image);
    const uintptr_t *copies = *(const uintptr_t **)(walk->thread->handle + COPIES_OFFSET);
    if (locals == NULL || copies == NULL)
        return;
    /* An image that is still being loaded has yet to be relocated. */
    if (!range_holds(image_range(image), locals->AddressOfIndex))
        return;
    const uintptr_t *copy = copies + *(const DWORD *)locals->AddressOfIndex;
    size_t bytes =
        locals->EndAddressOfRawData - locals->StartAddressOfRawData + locals->SizeOfZeroFill;
    if (os_memory_is_mapped(range_at((uintptr_t)copy, sizeof *copy)) && *copy != 0)
        os_memory_each_written(range_at(*copy, bytes), walk->visit, walk->context);
}

bool may_be_heap(struct locals_walk *walk, uintptr_t start, size_t bytes)
{
    if (start < LOWEST_ADDRESS || start % sizeof(uintptr_t) != 0 ||
        range_holds(claimed_space, start))
        return false;
    if (!range_holds(walk->known_heap, start)) {
        MEMORY_BASIC_INFORMATION region;
        if (VirtualQuery((const void *)start, &region, sizeof region) == 0 ||
            region.State != MEM_COMMIT || region.Type != MEM_PRIVATE ||
            (region.Protect != PAGE_READWRITE && region.Protect != PAGE_EXECUTE_READWRITE))
            return false;
        walk->known_heap = range_of_region(&region);
    }
    return bytes <= walk->known_heap.end - start;
}

void visit_if_heap(struct locals_walk *walk, uintptr_t start, size_t bytes)
{
    if (bytes != 0 && may_be_heap(walk, start, bytes))
        walk->visit(range_at(start, bytes), walk->context);
}

/* The program may keep anything in a slot, so both forms are scanned. */
void visit_fls(struct locals_walk *walk, uintptr_t address)
{
    const struct fls_data *data = (const void *)address;
    if (!may_be_heap(walk, address, offsetof(struct fls_data, chunks) + sizeof data->chunks))
        return;
    visit_if_heap(walk, (uintptr_t)data->slots, sizeof data->slots);
    for (size_t i = 0; i < FLS_CHUNKS; i++)
        visit_if_heap(walk, data->chunks[i],
                      (1 + ((size_t)FLS_FIRST_CHUNK_SLOTS << i)) * sizeof(uintptr_t));
}

static void visit_slots(struct range slots, void *context)
{
    struct locals_walk *walk = context;
    walk->visit(slots, walk->context);
    for (; slots.start < slots.end; slots.start += sizeof(uintptr_t))
        mingw_follow_slot(walk, *(const uintptr_t *)slots.start);
}

static struct range innermost_frames(const struct os_interruption *stop)
{
    struct range stack;
    if (!os_memory_mapping_at(stop->stack_pointer, &stack))
        return (struct range){0};
    return range_overlap(stack, range_at(stop->stack_pointer, REALLOC_STACK_BYTES));
}

/* `stop` is NULL for the calling thread. */
static bool visit_locals(const struct os_thread *thread, const struct os_interruption *stop,
                         range_visitor *visit, void *context)
{
    const TEB *block = (const TEB *)thread->handle;
    struct locals_walk walk = {.visit = visit, .context = context, .thread = thread};
    if (stop != NULL) {
        walk.registers = stop->registers;
        walk.innermost_frames = innermost_frames(stop);
        mingw_visit_moving_variables(&walk);
    }
    visit_slots(range_at((uintptr_t)block->TlsSlots, sizeof block->TlsSlots), &walk);
    if (block->TlsExpansionSlots != NULL)
        os_memory_each_written(
            range_at((uintptr_t)block->TlsExpansionSlots, EXPANSION_SLOTS * sizeof(void *)),
            visit_slots, &walk);
    visit_fls(&walk, *(const uintptr_t *)(thread->handle + FLS_OFFSET));
    return !walk.unsettled && images_each(visit_copy_of, &walk);
}

/* The words of one thread's data that may point into the heap. The heap lock guards it. */
static struct {
    uintptr_t *words;
    size_t count, capacity;
    bool overflowed;
} gathered;

static bool grow_gathered(void)
{
    size_t capacity = 2 * gathered.capacity + OS_MAP_UNIT / sizeof(uintptr_t);
    uintptr_t *words = allocate_pages(capacity * sizeof *words);
    if (words == NULL)
        return false;
    if (gathered.words != NULL) {
        memcpy(words, gathered.words, gathered.count * sizeof *words);
        VirtualFree(gathered.words, 0, MEM_RELEASE);
    }
    gathered.words = words;
    gathered.capacity = capacity;
    return true;
}

static void gather(struct range range, void *context)
{
    (void)context;
    for (range = range_shrink(range, sizeof(uintptr_t)); !range_is_empty(range);
         range.start += sizeof(uintptr_t)) {
        uintptr_t word = *(const uintptr_t *)range.start;
        if (!range_holds(claimed_space, word))
            continue;
        if (gathered.count < gathered.capacity || grow_gathered())
            gathered.words[gathered.count++] = word;
        else
            gathered.overflowed = true;
    }
}

/* A thread in a blocking region runs on, and may move its tables. So it is held while they are
 * read, but not for the visitor, which may want a lock that the thread has. */
static bool visit_locals_of_running(const struct os_thread *thread, range_visitor *visit,
                                    void *context)
{
    const struct os_interruption *stop = hold_take(thread->id);
    if (stop == NULL)
        return false;
    gathered.count = 0;
    gathered.overflowed = false;
    bool complete = visit_locals(thread, stop, gather, NULL) && !gathered.overflowed;
    os_resume(thread);
    visit(range_at((uintptr_t)gathered.words, gathered.count * sizeof(uintptr_t)), context);
    return complete;
}

bool os_thread_each_local(const struct os_thread *thread, struct range stack, range_visitor *visit,
                          void *context)
{
    KEEP_LAST_ERROR;
    (void)stack;
    const struct os_interruption *stop = hold_on(thread->id);
    return stop != NULL || thread->id == GetCurrentThreadId()
               ? visit_locals(thread, stop, visit, context)
               : visit_locals_of_running(thread, visit, context);
}
