/* The loader's list, read as a debugger reads it. dl_iterate_phdr takes a lock that a stopped
 * thread may hold, and a list taken before the stop would be stale. */
#include "os/modules.h"

#include "os/linux/loader.h"
#include "os/linux/mappings.h"
#include "os/memory.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

/* From version 2, each namespace of dlmopen leads to the next. */
struct loader_namespace {
    struct r_debug list;
    const struct loader_namespace *next;
};

static struct module main_program(void)
{
    struct module program = {"", 0, (const Elf64_Phdr *)getauxval(AT_PHDR), getauxval(AT_PHNUM)};
    const Elf64_Phdr *self = module_header(&program, PT_PHDR);
    uintptr_t headers = (uintptr_t)program.headers;
    /* A static program may lack that entry. Its headers follow the start of its first segment. */
    program.bias = self != NULL ? headers - self->p_vaddr
                                : align_down(headers, os_page_size()) -
                                      module_header(&program, PT_LOAD)->p_vaddr;
    return program;
}

static const struct loader_namespace *first_namespace(const struct module *program)
{
    const Elf64_Phdr *dynamic = module_header(program, PT_DYNAMIC);
    if (dynamic == NULL)
        return NULL;
    const Elf64_Dyn *entry = (const Elf64_Dyn *)(program->bias + dynamic->p_vaddr);
    for (; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_DEBUG)
            return (const struct loader_namespace *)entry->d_un.d_ptr;
    return NULL;
}

static const struct loader_namespace *next_namespace(const struct loader_namespace *space)
{
    return space->list.r_version >= 2 ? space->next : NULL;
}

bool os_modules_are_settled(void)
{
    /* A library joins the list after it is mapped, but leaves it after it is unmapped. */
    struct module program = main_program();
    for (const struct loader_namespace *space = first_namespace(&program); space != NULL;
         space = next_namespace(space))
        if (space->list.r_state == RT_DELETE ||
            (space->list.r_state == RT_ADD && loader_drops_while_adding))
            return false;
    return true;
}

struct file_start {
    uintptr_t inside;
    uintptr_t start;
};

static bool find_file_start(const struct mapping *mapping, void *context)
{
    struct file_start *search = context;
    if (mapping->file_offset == 0 && mapping->readable && mapping->name[0] != '\0')
        search->start = mapping->range.start;
    return mapping->range.end <= search->inside;
}

static bool read_headers(uintptr_t start, const struct link_map *link, struct module *module)
{
    const Elf64_Ehdr *file = (const Elf64_Ehdr *)start;
    if (start == 0 || memcmp(file->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    *module = (struct module){link->l_name, link->l_addr,
                              (const Elf64_Phdr *)(start + file->e_phoff), file->e_phnum};
    const Elf64_Phdr *dynamic = module_header(module, PT_DYNAMIC);
    return dynamic != NULL && module->bias + dynamic->p_vaddr == (uintptr_t)link->l_ld;
}

/* Nearly every library is linked at address 0, which puts its headers at its bias. */
static bool find_library(const struct link_map *link, struct module *module)
{
    struct file_start search = {(uintptr_t)link->l_ld, 0};
    bool at_bias = link->l_addr != 0 && link->l_addr < search.inside &&
                   os_memory_is_mapped(range_at(link->l_addr, sizeof(Elf64_Ehdr)));
    return (at_bias && read_headers(link->l_addr, link, module)) ||
           (mappings_each(find_file_start, &search) && read_headers(search.start, link, module));
}

struct segment_walk {
    os_segment_visitor *visit;
    void *context;
};

static void each_segment_of(const struct module *module, void *context)
{
    const struct segment_walk *walk = context;
    const Elf64_Phdr *constant = module_header(module, PT_GNU_RELRO);
    for (size_t i = 0; i < module->header_count; i++) {
        const Elf64_Phdr *header = &module->headers[i];
        if (header->p_type != PT_LOAD || (header->p_flags & PF_W) == 0)
            continue;
        struct range segment = range_at(module->bias + header->p_vaddr, header->p_memsz);
        if (constant != NULL && constant->p_vaddr == header->p_vaddr)
            segment.start += constant->p_memsz;
        if (!range_is_empty(segment))
            walk->visit(module->path, segment, walk->context);
    }
}

bool os_modules_each_segment(os_segment_visitor *visit, void *context)
{
    return loader_each_module(each_segment_of, &(struct segment_walk){visit, context});
}

bool loader_each_module(void (*visit)(const struct module *module, void *context), void *context)
{
    struct module program = main_program();
    visit(&program, context);
    const struct loader_namespace *first = first_namespace(&program);
    for (const struct loader_namespace *space = first; space != NULL;
         space = next_namespace(space)) {
        for (const struct link_map *link = space->list.r_map; link != NULL; link = link->l_next) {
            struct module library;
            if (link == first->list.r_map || link->l_ld == NULL)
                continue;
            if (find_library(link, &library))
                visit(&library, context);
            else if (!os_memory_has_hole(range_at((uintptr_t)link->l_ld, 1)))
                return false;
        }
    }
    return true;
}
