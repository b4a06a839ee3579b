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
#include <sys/mman.h>
#include <sys/prctl.h>

enum { FUNCTION_BYTES = 256, NAME_BYTES = 2 * IMAGE_PATH_BYTES };

struct naming {
    struct image image;
    os_name_visitor *visit;
    void *context;
    uintptr_t address;             /* the last that addr2line has answered for, or 0 */
    char function[FUNCTION_BYTES]; /* empty unless its line comes next */
};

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
        snprintf(naming->function, sizeof naming->function, "%s", line[0] != '\0' ? line : "??");
    }
    return true;
}

static int scratch_file(void)
{
    int file = (int)SYSCALL(SYS_memfd_create, "gleaner", MFD_CLOEXEC);
    int moved = (int)SYSCALL(SYS_fcntl, file, F_DUPFD_CLOEXEC, OS_STANDARD_ERROR + 1);
    close_descriptor(file);
    return moved;
}

static void ask_addr2line(struct naming *naming, const uintptr_t *addresses, size_t count)
{
    const int questions = scratch_file(), answers = scratch_file();
    char text[64];
    if (questions >= 0 && answers >= 0) {
        for (size_t i = 0; i < count; i++) {
            snprintf(text, sizeof text, "%zx\n", addresses[i] - 1 - naming->image.bias);
            if (range_holds(naming->image.extent, addresses[i]))
                os_write_text(questions, text, strlen(text));
        }
        SYSCALL(SYS_lseek, questions, 0, SEEK_SET);
        tool_run((const char *[]){"addr2line", "-afiC", "-e", naming->image.path, NULL}, questions,
                 answers);
        snprintf(text, sizeof text, PROC_THREAD "fd/%d", answers);
        text_file_each_line(text, read_answer, naming);
    }
    close_descriptor(questions);
    close_descriptor(answers);
}

void os_name_code(uintptr_t wanted, const uintptr_t *addresses, size_t count,
                  os_name_visitor *visit, void *context)
{
    struct naming naming = {.visit = visit, .context = context};
    if (!image_open(wanted, &naming.image)) {
        name_by_offset(&naming, wanted, NULL);
        return;
    }
    ask_addr2line(&naming, addresses, count);
    for (size_t i = 0; i < count && naming.address == 0; i++)
        if (range_holds(naming.image.extent, addresses[i]))
            name_by_offset(&naming, addresses[i], symbol_of_call(&naming, addresses[i]));
    image_close(&naming.image);
}

void os_name_data(uintptr_t address, char *name, size_t capacity)
{
    struct image image;
    uintptr_t start;
    bool is_open = image_open(address, &image);
    const char *symbol = is_open ? image_symbol(&image, address, &start) : NULL;
    if (symbol != NULL && address == start)
        snprintf(name, capacity, "%s in %s", symbol, image.path);
    else if (symbol != NULL)
        snprintf(name, capacity, "%s+%zu in %s", symbol, address - start, image.path);
    else if (image.path[0] != '\0')
        snprintf(name, capacity, "%s+%#zx", image.path, address - image.bias);
    else
        snprintf(name, capacity, "%#zx, in an anonymous mapping", address);
    if (is_open)
        image_close(&image);
}

void os_each_mapping_line(bool (*visit)(const char *line, void *context), void *context)
{
    text_file_each_line(PROC_THREAD "maps", visit, context);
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
