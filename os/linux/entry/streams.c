/* Input through stdio, which reads without passing through the wrapper of read. A call is bracketed
 * only if it may have to refill the buffer. libc then derives pointers from those in the stream,
 * and moves none; if it allocates, the rest of the call is outside the region.
 *
 * It takes a look inside the stream to know, and only glibc's are open to view. */
#include "os/linux/entry/bracket.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __GLIBC__

void _IO_doallocbuf(FILE *stream);

enum { FIRST_LINE_BYTES = 120, ANY_AMOUNT = -1 };

static void allocate_buffer(FILE *stream)
{
    if (ftrylockfile(stream) == 0) {
        _IO_doallocbuf(stream);
        funlockfile(stream);
    }
}

/* A stream with no descriptor may run the program's code, and one that holds pushed-back text swaps
 * its buffers. These fields are read without the lock, but none is followed. */
static bool will_wait(FILE *stream, long wanted)
{
    size_t buffered = (size_t)(stream->_IO_read_end - stream->_IO_read_ptr);
    if (buffered >= (size_t)wanted || stream->_fileno < 0 || stream->_IO_save_base != NULL)
        return false;
    if (stream->_IO_buf_base == NULL)
        allocate_buffer(stream);
    return true;
}

static long call_reading(SIX_WORDS, struct next *next, long stream, long wanted)
{
    return will_wait((FILE *)stream, wanted) ? call_blocking(THE_WORDS, next)
                                             : next_call(THE_WORDS, next);
}

/* `stream` and `wanted` are in terms of the arguments, which are `a` to `f`. */
#  define READS(symbol, stream, wanted)                                                            \
    WRAP(symbol, is_alone(), call_reading, (long)(stream), wanted)

READS(getc, a, 1);
READS(fgetc, a, 1);
READS(_IO_getc, a, 1);
READS(getc_unlocked, a, 1);
READS(fgetc_unlocked, a, 1);
READS(__uflow, a, 1);
READS(getchar, stdin, 1);
READS(getchar_unlocked, stdin, 1);

READS(fgets, c, (int)b);
READS(fgets_unlocked, c, (int)b);
READS(__fgets_chk, d, (int)c);
READS(__fgets_unlocked_chk, d, (int)c);

/* What is left in the buffer may be pointers, and must not be copied during a trace. */
READS(fread, d, 1);
READS(fread_unlocked, d, 1);
READS(__fread_chk, e, 1);
READS(__fread_unlocked_chk, e, 1);

READS(__isoc99_vfscanf, a, ANY_AMOUNT);
READS(__isoc99_vscanf, stdin, ANY_AMOUNT);

/* The first allocation is made here, since libc's own would end the region before the wait. */
static long call_reading_line(SIX_WORDS, struct next *next, long stream)
{
    char **line = (char **)a;
    size_t *capacity = (size_t *)b;
    if (line != NULL && capacity != NULL && *line == NULL &&
        (*line = malloc(FIRST_LINE_BYTES)) != NULL)
        *capacity = FIRST_LINE_BYTES;
    return call_reading(THE_WORDS, next, stream, ANY_AMOUNT);
}

WRAP(getline, is_alone(), call_reading_line, c);
WRAP(getdelim, is_alone(), call_reading_line, d);
WRAP(__getdelim, is_alone(), call_reading_line, d);

static int scan(FILE *stream, const char *format, va_list *arguments)
{
    int (*original)(FILE *, const char *, va_list) =
        (int (*)(FILE *, const char *, va_list))next_function(&next___isoc99_vfscanf);
    if (is_alone() || !will_wait(stream, ANY_AMOUNT))
        return original(stream, format, *arguments);
    BLOCKING_FROM_HERE;
    return original(stream, format, *arguments);
}

WRAPPER(int, __isoc99_fscanf, FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int count = scan(stream, format, &arguments);
    va_end(arguments);
    return count;
}

WRAPPER(int, __isoc99_scanf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int count = scan(stdin, format, &arguments);
    va_end(arguments);
    return count;
}

#endif
