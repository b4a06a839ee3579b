#include "src/base/log.h"

#include "os/process.h"
#include "src/base/client.h"
#include "src/base/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "gleaner: "

enum { LINE_BYTES = 512 };

static int log_descriptor = OS_STANDARD_ERROR;
static const char *log_path;

static void emit(int descriptor, const char *text)
{
    if (descriptor != TO_THE_LOG)
        os_write_text(descriptor, text, strlen(text));
    else if (log_path == NULL || !os_append_text(log_path, text, strlen(text)))
        os_write_text(log_descriptor, text, strlen(text));
}

static void format_text(char *text, size_t capacity, const char *format, va_list arguments)
{
    int saved_errno = errno;
    vsnprintf(text, capacity, format, arguments);
    errno = saved_errno;
}

/* The message may quote a user's text, which must not break the line or drive the terminal. */
static void emit_line(int descriptor, char line[LINE_BYTES], const char *format, va_list arguments)
{
    memcpy(line, PREFIX, sizeof PREFIX);
    format_text(line + strlen(PREFIX), LINE_BYTES - sizeof PREFIX, format, arguments);
    char *end = line;
    for (; *end != '\0'; end++)
        if ((unsigned char)*end < ' ')
            *end = '?';
    memcpy(end, "\n", sizeof "\n");
    emit(descriptor, line);
    *end = '\0';
}

void log_line(const char *format, ...)
{
    if (!settings.print_stats)
        return;
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    emit_line(TO_THE_LOG, line, format, arguments);
    va_end(arguments);
}

void log_problem(const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    emit_line(OS_STANDARD_ERROR, line, format, arguments);
    va_end(arguments);
}

void log_fatal(const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    emit_line(OS_STANDARD_ERROR, line, format, arguments);
    va_end(arguments);
    GC_on_abort(line);
    abort();
}

void log_warning(char *format, GC_word argument)
{
    char line[LINE_BYTES];
    snprintf(line, sizeof line, format, argument);
    emit(TO_THE_LOG, line);
}

void log_text(int descriptor, const char *format, va_list arguments)
{
    char text[2 * LINE_BYTES];
    format_text(text, sizeof text, format, arguments);
    emit(descriptor, text);
}

void log_report(const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    emit_line(TO_THE_LOG, line, format, arguments);
    va_end(arguments);
}

void log_use_descriptor(int descriptor)
{
    log_descriptor = descriptor;
    log_path = NULL;
}

bool log_use_file(const char *path)
{
    log_path = os_append_text(path, "", 0) ? path : NULL;
    return log_path != NULL;
}
