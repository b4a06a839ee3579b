/* addr2line knows about lines, inlining and C++. Where it finds no line it offers the nearest
 * symbol, however far off, so the file's own table decides whether there is a name at all. That
 * table also serves when addr2line is not installed. */
#include "os/symbols.h"

#include "os/linux/image.h"
#include "os/linux/mappings.h"
#include "os/linux/syscall.h"
#include "os/linux/text_file.h"
#include "os/linux/tool.h"
#include "os/process.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

enum { READABLE_BYTES = 100, FUNCTION_BYTES = 256, NAME_BYTES = 2 * IMAGE_PATH_BYTES };

struct naming {
    struct image image;
    const uintptr_t *addresses;
    size_t count;
    os_name_visitor *visit;
    void *context;
    uintptr_t address;             /* the last that addr2line has answered for, or 0 */
    char function[FUNCTION_BYTES]; /* empty unless its line comes next */
};

/* A long name of C++ is mostly the arguments of templates, so those become "<...>". */
static void abridge(const char *name, char abridged[FUNCTION_BYTES])
{
    const bool is_long = strlen(name) > READABLE_BYTES;
    size_t used = 0, depth = 0;
    for (size_t length; *name != '\0' && used < FUNCTION_BYTES; name += length) {
        const size_t word = strlen("operator");
        length = strncmp(name, "operator", word) == 0 ? word + strspn(name + word, "<=>-") : 1;
        const bool opens = is_long && *name == '<';
        if (depth == 0)
            used += (size_t)snprintf(abridged + used, FUNCTION_BYTES - used, "%.*s%s", (int)length,
                                     name, opens ? "...>" : "");
        depth = depth + opens - (depth > 0 && *name == '>');
    }
}

static void name_by_offset(struct naming *naming, uintptr_t address, const char *function)
{
    char name[NAME_BYTES];
    if (naming->image.path[0] == '\0')
        snprintf(name, sizeof name, "%#zx", address - 1);
    else
        snprintf(name, sizeof name, "%s%s%s+%#zx", function != NULL ? function : "",
                 function != NULL ? " in " : "", naming->image.path,
                 address - 1 - naming->image.bias);
    naming->visit(address, name, naming->context);
}

static const char *symbol_of_call(const struct naming *naming, uintptr_t return_address)
{
    uintptr_t start;
    return image_symbol(&naming->image, return_address - 1, &start);
}

static void name_by_line(struct naming *naming, const char *place)
{
    const char *remark = strstr(place, " (discriminator");
    size_t length = remark != NULL ? (size_t)(remark - place) : strlen(place);
    if (length < 2 || place[0] == '?' || place[length - 1] == '?') {
        const char *symbol = symbol_of_call(naming, naming->address);
        bool is_mangled = symbol != NULL && symbol[0] == '_' && naming->function[0] != '?';
        name_by_offset(naming, naming->address, is_mangled ? naming->function : symbol);
        return;
    }
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s at %.*s", naming->function, (int)length, place);
    naming->visit(naming->address, name, naming->context);
}

/* Each answer is the address, then a function and a place for each level of inlining. */
static bool read_answer(const char *line, void *context)
{
    struct naming *naming = context;
    uint64_t offset;
    if (naming->function[0] != '\0') {
        name_by_line(naming, line);
        naming->function[0] = '\0';
    } else if (strncmp(line, "0x", 2) == 0 &&
               text_take_number(&(const char *){line + 2}, 16, &offset)) {
        naming->address = naming->image.bias + offset + 1;
    } else {
        abridge(line[0] != '\0' ? line : "??", naming->function);
    }
    return true;
}

static void ask_for_lines(int descriptor, void *context)
{
    const struct naming *naming = context;
    for (size_t i = 0; i < naming->count; i++) {
        char text[32];
        snprintf(text, sizeof text, "%zx\n", naming->addresses[i] - 1 - naming->image.bias);
        if (range_holds(naming->image.extent, naming->addresses[i]))
            os_write_text(descriptor, text, strlen(text));
    }
}

void os_name_code(uintptr_t wanted, const uintptr_t *addresses, size_t count,
                  os_name_visitor *visit, void *context)
{
    struct naming naming = {
        .addresses = addresses, .count = count, .visit = visit, .context = context};
    if (!image_open(wanted, &naming.image)) {
        name_by_offset(&naming, wanted, NULL);
        return;
    }
    tool_run((const char *[]){"addr2line", "-afiC", "-e", image_source(&naming.image), NULL},
             ask_for_lines, read_answer, &naming);
    for (size_t i = 0; i < count && naming.address == 0; i++)
        if (range_holds(naming.image.extent, addresses[i]))
            name_by_offset(&naming, addresses[i], symbol_of_call(&naming, addresses[i]));
    image_close(&naming.image);
}

static bool read_demangled(const char *line, void *variable)
{
    abridge(line, variable);
    return false;
}

static void name_variable(const char *symbol, char variable[FUNCTION_BYTES])
{
    snprintf(variable, FUNCTION_BYTES, "%s", symbol);
    if (strncmp(symbol, "_Z", 2) == 0)
        tool_run((const char *[]){"c++filt", symbol, NULL}, NULL, read_demangled, variable);
}

void os_name_data(uintptr_t address, char *name, size_t capacity)
{
    struct image image;
    uintptr_t start;
    char variable[FUNCTION_BYTES];
    bool is_open = image_open(address, &image);
    const char *symbol = is_open ? image_symbol(&image, address, &start) : NULL;
    if (symbol != NULL)
        name_variable(symbol, variable);
    if (symbol != NULL && address == start)
        snprintf(name, capacity, "%s in %s", variable, image.path);
    else if (symbol != NULL)
        snprintf(name, capacity, "%s+%zu in %s", variable, address - start, image.path);
    else if (image.path[0] != '\0')
        snprintf(name, capacity, "%s+%#zx", image.path, address - image.bias);
    else
        snprintf(name, capacity, "%#zx, in an anonymous mapping", address);
    if (is_open)
        image_close(&image);
}

struct listing {
    line_visitor *visit;
    void *context;
};

/* Go's pprof misplaces the code of a program that is linked at this address, and so gives wrong
 * names. With the offset one less it does not, and google-pprof still lands inside each call. */
static bool list_mapping(const char *line, void *context)
{
    enum { FIXED_PROGRAM_START = 0x400000 };
    const struct listing *listing = context;
    struct mapping code;
    if (!mapping_parse(line, &code) || !code.executable || code.file_offset == 0 ||
        code.range.start - code.file_offset != FIXED_PROGRAM_START)
        return listing->visit(line, listing->context);
    char moved[NAME_BYTES];
    snprintf(moved, sizeof moved, "%08zx-%08zx r-xp %08zx 00:00 %zu %s", code.range.start,
             code.range.end, (size_t)code.file_offset - 1, (size_t)code.inode, code.name);
    return listing->visit(moved, listing->context);
}

void os_each_mapping_line(bool (*visit)(const char *line, void *context), void *context)
{
    text_file_each_line(PROC_THREAD "maps", list_mapping, &(struct listing){visit, context});
}

void os_name_thread(char name[OS_NAME_BYTES])
{
    name[0] = '\0';
    SYSCALL(SYS_prctl, PR_GET_NAME, name);
}

void os_name_process(char name[OS_NAME_BYTES])
{
    if (!text_file_find("/proc/self/comm", "", name, OS_NAME_BYTES))
        name[0] = '\0';
}
