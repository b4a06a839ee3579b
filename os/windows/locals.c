/* Where Windows keeps thread-local data. A thread's environment block leads to all of it:
 *
 *   slots      of TlsAlloc: the first 64 in the block, and 1024 more on the heap
 *   copies     of each image's .tls section, on the heap, in a table indexed by image
 *   FLS slots  of FlsAlloc, on the heap
 *   keys       of winpthreads, in an array of its record of the thread, which a slot points to
 *   variables  that GCC emulates, each on the heap, in an array that a slot or a key points to
 *
 * Nothing says which slot is whose, so the last two are known by their shape. A mistake only scans
 * too much. The thread may have been stopped before it had these, or as it freed them. What is not
 * mapped holds nothing of the program's. */
#include "os/memory.h"
#include "os/thread.h"
#include "os/windows/images.h"
#include "os/windows/reservations.h"

enum { COPIES_OFFSET = 0x58, FLS_OFFSET = 0x17c8, EXPANSION_SLOTS = 1024 };
enum { FLS_FLAT_SLOTS = 128, FLS_CHUNKS = 8, FLS_FIRST_CHUNK_SLOTS = 16 };
enum { LOWEST_ADDRESS = 1 << 16, MOST_KEYS = 1 << 20, MOST_VARIABLES = 1 << 20 };

/* Windows 10 changed from the first form to the second, in which each chunk has a word of header
 * and twice the slots of the one before. */
struct fls_data {
    LIST_ENTRY link;
    union {
        uintptr_t slots[FLS_FLAT_SLOTS];
        uintptr_t chunks[FLS_CHUNKS];
    };
};

/* The start of winpthreads' struct _pthread_v. */
struct pthread_record {
    uintptr_t before_keys[9];
    uint32_t key_count;
    uintptr_t keys;
    uintptr_t after_keys[3];
    DWORD thread_id;
};

/* libgcc's __emutls_array. The word before a variable is the address that malloc gave for it. */
struct emulated_array {
    size_t count;
    uintptr_t variables[];
};

/* libgcc's __emutls_object, which the compiler puts in the image's data for each variable. */
struct emulated_control {
    size_t bytes;
    size_t alignment;
    size_t number; /* its place in every thread's array, from 1 */
    uintptr_t initial_value;
};

struct locals_walk {
    const struct os_thread *thread;
    const uintptr_t *copies;
    range_visitor *visit;
    void *context;
    struct range known_heap;            /* the last that may_be_heap found */
    const struct emulated_array *array; /* whose variables are being visited */
    bool settled;                       /* the list of images made sense every time */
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

static struct range image_range(const struct image *image)
{
    return range_at(image->base, image->headers->OptionalHeader.SizeOfImage);
}

static const IMAGE_TLS_DIRECTORY *locals_directory(const struct image *image)
{
    const IMAGE_OPTIONAL_HEADER *header = &image->headers->OptionalHeader;
    DWORD offset = header->DataDirectory[IMAGE_DIRECTORY_ENTRY_TLS].VirtualAddress;
    if (header->Magic != IMAGE_NT_OPTIONAL_HDR64_MAGIC || offset == 0)
        return NULL;
    return (const void *)(image->base + offset);
}

static void visit_copy_of(const struct image *image, void *context)
{
    const struct locals_walk *walk = context;
    const IMAGE_TLS_DIRECTORY *locals = locals_directory(image);
    if (locals == NULL)
        return;
    /* An image that is still being loaded has yet to be relocated. */
    if (!range_holds(image_range(image), locals->AddressOfIndex))
        return;
    const uintptr_t *copy = walk->copies + *(const DWORD *)locals->AddressOfIndex;
    size_t bytes =
        locals->EndAddressOfRawData - locals->StartAddressOfRawData + locals->SizeOfZeroFill;
    if (os_memory_is_mapped(range_at((uintptr_t)copy, sizeof *copy)) && *copy != 0)
        os_memory_each_written(range_at(*copy, bytes), walk->visit, walk->context);
}

/* Whether malloc could have given out these bytes. If so, they can be read. */
static bool may_be_heap(struct locals_walk *walk, uintptr_t start, size_t bytes)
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

static void visit_if_heap(struct locals_walk *walk, uintptr_t start, size_t bytes)
{
    if (bytes != 0 && may_be_heap(walk, start, bytes))
        walk->visit(range_at(start, bytes), walk->context);
}

/* The program may keep anything in a slot, so both forms are scanned. */
static void visit_fls(struct locals_walk *walk)
{
    uintptr_t address = *(const uintptr_t *)(walk->thread->handle + FLS_OFFSET);
    const struct fls_data *data = (const void *)address;
    if (!may_be_heap(walk, address, offsetof(struct fls_data, chunks) + sizeof data->chunks))
        return;
    visit_if_heap(walk, (uintptr_t)data->slots, sizeof data->slots);
    for (size_t i = 0; i < FLS_CHUNKS; i++)
        visit_if_heap(walk, data->chunks[i],
                      (1 + ((size_t)FLS_FIRST_CHUNK_SLOTS << i)) * sizeof(uintptr_t));
}

static bool is_control(const struct emulated_control *control, const struct image *image)
{
    return control->alignment != 0 && (control->alignment & (control->alignment - 1)) == 0 &&
           (control->initial_value == 0 || range_holds(image_range(image), control->initial_value));
}

struct control_search {
    struct locals_walk *walk;
    const struct image *image;
};

static void visit_variables_named_in(struct range data, void *context)
{
    const struct control_search *search = context;
    const struct emulated_array *array = search->walk->array;
    const size_t count = array->count;
    if (count > MOST_VARIABLES ||
        !may_be_heap(search->walk, (uintptr_t)array, (1 + count) * sizeof(uintptr_t)))
        return;
    for (; data.start + sizeof(struct emulated_control) <= data.end;
         data.start += sizeof(uintptr_t)) {
        const struct emulated_control control = *(const struct emulated_control *)data.start;
        if (control.number - 1 < count && is_control(&control, search->image))
            visit_if_heap(search->walk, array->variables[control.number - 1], control.bytes);
    }
}

/* Only a variable's control has its size. Every image that MinGW links has a .tls section. */
static void visit_variables_of(const struct image *image, void *walk)
{
    if (locals_directory(image) == NULL)
        return;
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(image->headers);
    for (size_t left = image->headers->FileHeader.NumberOfSections; left > 0; left--, section++)
        if (section->Characteristics & IMAGE_SCN_MEM_WRITE)
            os_memory_each_written(
                range_at(image->base + section->VirtualAddress, section->SizeOfRawData),
                visit_variables_named_in, &(struct control_search){walk, image});
}

static bool is_variable(struct locals_walk *walk, uintptr_t variable)
{
    uintptr_t before = variable - sizeof(uintptr_t);
    if (!may_be_heap(walk, before, sizeof(uintptr_t)))
        return false;
    uintptr_t padding = before - *(const uintptr_t *)before, alignment = variable & -variable;
    return padding < alignment && padding < LOWEST_ADDRESS;
}

/* The first variable decides, which spares most other things a search of the images. */
static bool is_emulated_array(struct locals_walk *walk, uintptr_t address)
{
    const struct emulated_array *array = (const void *)address;
    if (!may_be_heap(walk, address, sizeof *array))
        return false;
    const size_t count = array->count;
    if (count > MOST_VARIABLES || !may_be_heap(walk, address, (1 + count) * sizeof(uintptr_t)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (array->variables[i] != 0)
            return is_variable(walk, array->variables[i]);
    return false;
}

static void follow_to_variables(struct locals_walk *walk, uintptr_t address)
{
    if (!is_emulated_array(walk, address))
        return;
    walk->array = (const void *)address;
    walk->settled &= images_each(visit_variables_of, walk);
}

static void follow_to_keys(struct locals_walk *walk, uintptr_t address)
{
    if (!may_be_heap(walk, address, sizeof(struct pthread_record)))
        return;
    const struct pthread_record record = *(const struct pthread_record *)address;
    size_t bytes = record.key_count * sizeof(uintptr_t);
    if (record.thread_id != walk->thread->id || record.key_count > MOST_KEYS ||
        !may_be_heap(walk, record.keys, bytes))
        return;
    visit_if_heap(walk, record.keys, bytes);
    for (size_t i = 0; i < record.key_count; i++)
        follow_to_variables(walk, ((const uintptr_t *)record.keys)[i]);
}

static void visit_slots(struct range slots, void *context)
{
    struct locals_walk *walk = context;
    walk->visit(slots, walk->context);
    for (; slots.start < slots.end; slots.start += sizeof(uintptr_t)) {
        uintptr_t value = *(const uintptr_t *)slots.start;
        follow_to_keys(walk, value);
        follow_to_variables(walk, value);
    }
}

bool os_thread_each_local(const struct os_thread *thread, struct range stack, range_visitor *visit,
                          void *context)
{
    KEEP_LAST_ERROR;
    (void)stack;
    const TEB *block = (const TEB *)thread->handle;
    struct locals_walk walk = {.thread = thread,
                               .copies = *(const uintptr_t **)(thread->handle + COPIES_OFFSET),
                               .visit = visit,
                               .context = context,
                               .settled = true};
    visit_slots(range_at((uintptr_t)block->TlsSlots, sizeof block->TlsSlots), &walk);
    if (block->TlsExpansionSlots != NULL)
        os_memory_each_written(
            range_at((uintptr_t)block->TlsExpansionSlots, EXPANSION_SLOTS * sizeof(void *)),
            visit_slots, &walk);
    visit_fls(&walk);
    return walk.settled && (walk.copies == NULL || images_each(visit_copy_of, &walk));
}
