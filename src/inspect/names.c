#include "src/inspect/names.h"

#include "os/symbols.h"
#include "src/base/log.h"
#include "src/base/table.h"
#include "src/inspect/sites.h"

#include <string.h>

struct named_address {
    struct table_entry address;
    size_t first; /* the offset of its first name; the others follow */
    size_t count;
};

static struct table addresses = {.entry_size = sizeof(struct named_address)};
static struct vector text;

void names_expect(const struct provenance *provenance)
{
    struct call_stack stack = site_stack(provenance->site);
    for (size_t i = 0; i < stack.depth; i++)
        if (stack.frames[i] != 0 && table_find(&addresses, stack.frames[i]) == NULL)
            table_add(&addresses, stack.frames[i]);
}

static void keep_name(uintptr_t address, const char *name, void *context)
{
    (void)context;
    struct named_address *entry = table_find(&addresses, address);
    size_t bytes = strlen(name) + 1;
    if (entry == NULL || !vector_reserve(&text, 1, text.count + bytes))
        return;
    if (entry->count++ == 0)
        entry->first = text.count;
    memcpy((char *)text.items + text.count, name, bytes);
    text.count += bytes;
}

static void name_module_of(uintptr_t wanted)
{
    struct vector unnamed = {0};
    if (!vector_reserve(&unnamed, WORD_BYTES, addresses.count))
        return;
    for (size_t index = 0; index < addresses.count; index++)
        if (((const struct named_address *)table_at(&addresses, index))->count == 0)
            ((uintptr_t *)unnamed.items)[unnamed.count++] = table_at(&addresses, index)->key;
    os_name_code(wanted, unnamed.items, unnamed.count, keep_name, NULL);
    vector_free(&unnamed);
}

/* Returns whether the frame is that of `main`. */
static bool print_frame(uintptr_t address, const char *indent)
{
    const struct named_address *entry = table_find(&addresses, address);
    if (entry != NULL && entry->count == 0)
        name_module_of(address);
    if (entry == NULL || entry->count == 0) {
        log_report("%s%p", indent, (void *)address);
        return false;
    }
    const char *name = (const char *)text.items + entry->first;
    for (size_t left = entry->count - 1; left > 0; left--, name += strlen(name) + 1)
        log_report("%s%s (inlined)", indent, name);
    log_report("%s%s", indent, name);
    return strncmp(name, "main ", strlen("main ")) == 0;
}

void names_print(const struct provenance *provenance, const char *indent)
{
    if (provenance->file != NULL)
        log_report("%sfrom %s:%d", indent, provenance->file, provenance->line);
    struct call_stack stack = site_stack(provenance->site);
    for (size_t i = 0; i < stack.depth && !print_frame(stack.frames[i], indent); i++)
        continue;
}
