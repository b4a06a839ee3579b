#include "os/modules.h"

#include "os/memory.h"
#include "os/windows/images.h"

bool images_each(void (*visit)(const struct image *image, void *context), void *context)
{
    const LIST_ENTRY *head =
        &own_environment_block()->ProcessEnvironmentBlock->Ldr->InMemoryOrderModuleList;
    for (const LIST_ENTRY *link = head;;) {
        if (link->Flink == NULL || link->Flink->Blink != link)
            return false;
        if ((link = link->Flink) == head)
            return true;
        const LDR_DATA_TABLE_ENTRY *entry =
            CONTAINING_RECORD(link, LDR_DATA_TABLE_ENTRY, InMemoryOrderLinks);
        const IMAGE_DOS_HEADER *start = entry->DllBase;
        const void *headers = (const char *)start + start->e_lfanew;
        visit(&(struct image){(uintptr_t)start, headers, &entry->FullDllName}, context);
    }
}

const IMAGE_TLS_DIRECTORY *image_locals(const struct image *image)
{
    const IMAGE_OPTIONAL_HEADER *header = &image->headers->OptionalHeader;
    DWORD offset = header->DataDirectory[IMAGE_DIRECTORY_ENTRY_TLS].VirtualAddress;
    if (header->Magic != IMAGE_NT_OPTIONAL_HDR64_MAGIC || offset == 0)
        return NULL;
    return (const void *)(image->base + offset);
}

void image_each_data(const struct image *image, bool initialized_only, range_visitor *visit,
                     void *context)
{
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(image->headers);
    for (size_t left = image->headers->FileHeader.NumberOfSections; left > 0; left--, section++) {
        size_t bytes = initialized_only ? section->SizeOfRawData : section->Misc.VirtualSize;
        if (section->Characteristics & IMAGE_SCN_MEM_WRITE)
            os_memory_each_written(range_at(image->base + section->VirtualAddress, bytes), visit,
                                   context);
    }
}

static void pass_over(const struct image *image, void *context)
{
    (void)image, (void)context;
}

bool os_modules_are_settled(void)
{
    return images_each(pass_over, NULL);
}

struct segment_walk {
    os_segment_visitor *visit;
    void *context;
    bool past_program;
    char path[3 * MAX_PATH];
};

static void visit_segment(struct range segment, void *context)
{
    const struct segment_walk *walk = context;
    walk->visit(walk->path, segment, walk->context);
}

static void name_image(struct segment_walk *walk, const UNICODE_STRING *path)
{
    size_t letters = path->Length / sizeof(WCHAR);
    int bytes = WideCharToMultiByte(CP_UTF8, 0, path->Buffer,
                                    letters < MAX_PATH ? (int)letters : MAX_PATH - 1, walk->path,
                                    sizeof walk->path, NULL, NULL);
    walk->path[bytes] = '\0';
}

static void each_segment_of(const struct image *image, void *context)
{
    struct segment_walk *walk = context;
    if (walk->past_program)
        name_image(walk, image->path);
    walk->past_program = true;
    image_each_data(image, false, visit_segment, walk);
}

bool os_modules_each_segment(os_segment_visitor *visit, void *context)
{
    KEEP_LAST_ERROR;
    return images_each(each_segment_of, &(struct segment_walk){visit, context, false, ""});
}
