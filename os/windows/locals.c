/* Where Windows keeps thread-local data. A thread's environment block leads to all of it:
 *
 *   slots   of TlsAlloc: the first 64 in the block, and 1024 more on the heap
 *   copies  of each image's .tls section, on the heap, in a table that the image has an index into
 *
 * The thread may have been stopped before it had these, or as it freed them. What is not mapped
 * holds nothing of the program's. */
#include "os/memory.h"
#include "os/thread.h"
#include "os/windows/images.h"

enum { COPIES_OFFSET = 0x58, EXPANSION_SLOTS = 1024 };

struct locals_walk {
    const uintptr_t *copies;
    range_visitor *visit;
    void *context;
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
    DWORD offset =
        image->headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_TLS].VirtualAddress;
    if (image->headers->OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR64_MAGIC || offset == 0)
        return;
    const IMAGE_TLS_DIRECTORY *locals = (const void *)(image->base + offset);
    /* An image that is still being loaded has yet to be relocated. */
    if (!range_holds(range_at(image->base, image->headers->OptionalHeader.SizeOfImage),
                     locals->AddressOfIndex))
        return;
    const uintptr_t *copy = walk->copies + *(const DWORD *)locals->AddressOfIndex;
    size_t bytes =
        locals->EndAddressOfRawData - locals->StartAddressOfRawData + locals->SizeOfZeroFill;
    if (os_memory_is_mapped(range_at((uintptr_t)copy, sizeof *copy)) && *copy != 0)
        os_memory_each_written(range_at(*copy, bytes), walk->visit, walk->context);
}

bool os_thread_each_local(const struct os_thread *thread, struct range stack, range_visitor *visit,
                          void *context)
{
    (void)stack;
    const TEB *block = (const TEB *)thread->handle;
    visit(range_at((uintptr_t)block->TlsSlots, sizeof block->TlsSlots), context);
    if (block->TlsExpansionSlots != NULL)
        os_memory_each_written(
            range_at((uintptr_t)block->TlsExpansionSlots, EXPANSION_SLOTS * sizeof(void *)), visit,
            context);
    struct locals_walk walk = {*(const uintptr_t **)(thread->handle + COPIES_OFFSET), visit,
                               context};
    return walk.copies == NULL || images_each(visit_copy_of, &walk);
}
