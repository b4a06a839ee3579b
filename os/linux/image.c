#include "os/linux/image.h"

#include "os/linux/mappings.h"
#include "os/linux/syscall.h"
#include "os/memory.h"
#include "os/process.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

struct search {
    uintptr_t address;
    struct image *image;
    uint64_t inode;
    bool wants_holder; /* and not the last file at or below the address */
};

/* A module is a series of mappings of one file, and then perhaps an anonymous one. */
static bool note_mapping(const struct mapping *mapping, void *context)
{
    struct search *search = context;
    if (mapping->range.start > search->address)
        return false;
    if (search->wants_holder
            ? range_holds(mapping->range, search->address)
            : mapping->inode != 0 && mapping->inode != search->inode && mapping->file_offset == 0) {
        search->inode = mapping->inode;
        search->image->bias = mapping->range.start - mapping->file_offset;
        snprintf(search->image->path, sizeof search->image->path, "%s", mapping->name);
    }
    return true;
}

static void find_mapping(uintptr_t address, struct image *image, bool wants_holder)
{
    *image = (struct image){0};
    mappings_each(note_mapping, &(struct search){address, image, 0, wants_holder});
}

/* A program is often rebuilt while it runs, but the kernel still has the old file. */
static void find_deleted_program(struct image *image)
{
    char program[IMAGE_PATH_BYTES] = "";
    SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program - 1);
    if (strstr(program, " (deleted)") != NULL && strcmp(program, image->path) == 0)
        snprintf(image->alias, sizeof image->alias, "/proc/%u/exe", os_process_id());
}

static bool map_file(struct image *image)
{
    int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    int file = (int)SYSCALL(SYS_openat, AT_FDCWD, image_source(image), flags);
    if (file < 0)
        return false;
    long size = SYSCALL(SYS_lseek, file, 0, SEEK_END);
    long start = SYSCALL(SYS_mmap, NULL, size, PROT_READ, MAP_SHARED, file, 0);
    close_descriptor(file);
    image->file = range_at((uintptr_t)start, (size_t)size);
    return start > 0;
}

/* NULL unless the file has all of it. */
static const void *part_of(const struct image *image, size_t offset, size_t bytes)
{
    size_t size = range_size(image->file);
    return offset <= size && bytes <= size - offset ? (void *)(image->file.start + offset) : NULL;
}

/* On entry `bias` is where the file's start is mapped. */
static bool read_layout(struct image *image)
{
    const Elf64_Ehdr *file = part_of(image, 0, sizeof *file);
    if (file == NULL || memcmp(file->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    const Elf64_Phdr *headers = part_of(image, file->e_phoff, file->e_phnum * sizeof *headers);
    image->extent.start = image->bias;
    for (size_t i = 0; headers != NULL && i < file->e_phnum; i++) {
        if (headers[i].p_type != PT_LOAD)
            continue;
        if (image->extent.end == 0)
            image->bias -= align_down(headers[i].p_vaddr, os_page_size());
        image->extent.end = image->bias + headers[i].p_vaddr + headers[i].p_memsz;
    }
    return true;
}

bool image_open(uintptr_t address, struct image *image)
{
    find_mapping(address, image, false);
    find_deleted_program(image);
    if (map_file(image)) {
        if (read_layout(image) && range_holds(image->extent, address))
            return true;
        image_close(image);
    }
    find_mapping(address, image, true);
    return false;
}

void image_close(const struct image *image)
{
    SYSCALL(SYS_munmap, image->file.start, range_size(image->file));
}

static const char *symbol_in(const struct image *image, const Elf64_Shdr *table,
                             const Elf64_Shdr *strings, uintptr_t address, uintptr_t *start)
{
    const Elf64_Sym *symbols = part_of(image, table->sh_offset, table->sh_size);
    const char *names = part_of(image, strings->sh_offset, strings->sh_size);
    if (symbols == NULL || names == NULL || strings->sh_size == 0 ||
        names[strings->sh_size - 1] != '\0')
        return NULL;
    for (const Elf64_Sym *each = symbols; each < symbols + table->sh_size / sizeof *each; each++) {
        *start = image->bias + each->st_value;
        if (address - *start < each->st_size && each->st_shndx != SHN_UNDEF &&
            ELF64_ST_TYPE(each->st_info) != STT_TLS && each->st_name < strings->sh_size)
            return names + each->st_name;
    }
    return NULL;
}

const char *image_symbol(const struct image *image, uintptr_t address, uintptr_t *start)
{
    const Elf64_Ehdr *file = (const Elf64_Ehdr *)image->file.start;
    const Elf64_Shdr *sections = part_of(image, file->e_shoff, file->e_shnum * sizeof *sections);
    const char *name = NULL;
    for (size_t i = 0; name == NULL && sections != NULL && i < file->e_shnum; i++) {
        const Elf64_Shdr *table = &sections[i];
        if ((table->sh_type == SHT_SYMTAB || table->sh_type == SHT_DYNSYM) &&
            table->sh_link < file->e_shnum)
            name = symbol_in(image, table, &sections[table->sh_link], address, start);
    }
    return name;
}
