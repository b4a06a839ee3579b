#include "os/linux/text_file.h"

#include "os/linux/syscall.h"

#include <stdio.h>
#include <string.h>

enum { BUFFER_BYTES = 2048 };

static bool each_line_of(int file, line_visitor *visit, void *context)
{
    char buffer[BUFFER_BYTES + 1];
    size_t held = 0;
    bool skipping = false; /* through the rest of a line that was cut short */
    for (;;) {
        long count = SYSCALL(SYS_read, file, buffer + held, BUFFER_BYTES - held);
        if (count == -EINTR)
            continue;
        if (count < 0)
            return false;
        char *line = buffer;
        char *end = buffer + held + count;
        for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line))) != NULL;) {
            *newline = '\0';
            if (!skipping && !visit(line, context))
                return true;
            skipping = false;
            line = newline + 1;
        }
        held = (size_t)(end - line);
        memmove(buffer, line, held);
        if (count == 0 || held == BUFFER_BYTES) {
            buffer[held] = '\0';
            if ((held > 0 && !skipping && !visit(buffer, context)) || count == 0)
                return true;
            skipping = true;
            held = 0;
        }
    }
}

bool text_file_each_line(const char *path, line_visitor *visit, void *context)
{
    int file = open_to_read(path);
    if (file < 0)
        return false;
    bool read = each_line_of(file, visit, context);
    close_descriptor(file);
    return read;
}

struct search {
    const char *prefix;
    char *rest;
    size_t capacity;
    bool found;
};

static bool match_prefix(const char *line, void *context)
{
    struct search *search = context;
    size_t length = strlen(search->prefix);
    search->found = strncmp(line, search->prefix, length) == 0;
    if (search->found) {
        size_t kept = strnlen(line + length, search->capacity - 1);
        memcpy(search->rest, line + length, kept);
        search->rest[kept] = '\0';
    }
    return !search->found;
}

bool text_file_find(const char *path, const char *prefix, char *rest, size_t capacity)
{
    struct search search = {prefix, rest, capacity, false};
    return text_file_each_line(path, match_prefix, &search) && search.found;
}

static unsigned digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return (unsigned)(digit - '0');
    return digit >= 'a' && digit <= 'f' ? (unsigned)(digit - 'a') + 10 : 16;
}

bool text_take_number(const char **text, unsigned base, uint64_t *number)
{
    const char *first = *text + strspn(*text, " \t");
    const char *next = first;
    for (*number = 0; digit_value(*next) < base; next++)
        if (__builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit_value(*next), number))
            return false;
    *text = next;
    return next != first;
}

struct directory_entry {
    uint64_t inode;
    int64_t offset;
    uint16_t length;
    uint8_t type;
    char name[];
};

bool directory_each_number(const char *path, void (*visit)(uint32_t number, void *context),
                           void *context)
{
    int directory = open_to_read(path);
    if (directory < 0)
        return false;
    _Alignas(struct directory_entry) char buffer[BUFFER_BYTES] = {0};
    long count;
    while ((count = SYSCALL(SYS_getdents64, directory, buffer, sizeof buffer)) > 0) {
        for (long at = 0; at < count;) {
            const struct directory_entry *entry = (const void *)(buffer + at);
            const char *name = entry->name;
            uint64_t number;
            if (text_take_number(&name, 10, &number))
                visit((uint32_t)number, context);
            at += entry->length;
        }
    }
    close_descriptor(directory);
    return count == 0;
}
