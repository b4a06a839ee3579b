/* The helpers that every whole-program test shares. */
#include "tests/support/test.h"

#include <stdarg.h>

#include "tests/support/system.h"

enum { STATUS_SKIPPED = 77 };

static atomic_int current_stage;

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: failed: ", file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    fflush(NULL);
    _Exit(EXIT_FAILURE);
}

void skip(const char *reason)
{
    puts(reason);
    fflush(NULL);
    _Exit(STATUS_SKIPPED);
}

bool is_filled(const void *memory, int byte, size_t size)
{
    const unsigned char *bytes = opaque_pointer(memory);
    return size == 0 || (bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0);
}

void *unscanned_memory(size_t size)
{
    void *memory = calloc(1, size);
    CHECK(memory);
    return memory;
}

/* Copying leaves what it copied in vector registers that little else uses, and a new thread
 * inherits them. Each size takes another path through memcpy. */
void scrub_vector_registers(void)
{
    static const char zeros[KIB];
    char copy[KIB];
    for (size_t size = 64; size <= sizeof copy; size *= 2)
        opaque_pointer(memcpy(opaque_pointer(copy), opaque_pointer(zeros), opaque(size)));
}

NOINLINE void scrub_stack(void)
{
    char area[32 * KIB];
    scrub_vector_registers();
    memset(opaque_pointer(area), 0, sizeof area);
    opaque_pointer(area);
}

void collect(void)
{
    GC_word before = GC_get_gc_no();
    scrub_stack();
    GC_gcollect();
    CHECK_THAT(GC_get_gc_no(), >, before);
}

void churn(size_t bytes)
{
    for (size_t done = 0, count = 0; done < bytes; count++) {
        size_t size = 16 * (1 + count % 8);
        void *object = count % 3 ? GC_MALLOC(size) : GC_MALLOC_ATOMIC(size);
        CHECK(object);
        opaque_pointer(memset(object, 0xdd, size));
        done += size;
    }
}

void churn_through_cycles(unsigned cycles)
{
    GC_word goal = GC_get_gc_no() + cycles;
    for (size_t done = 0; GC_get_gc_no() < goal; done += 64 * KIB) {
        CHECK_THAT(done, <, 512 * MIB * cycles);
        churn(64 * KIB);
    }
}

pthread_t start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    scrub_vector_registers();
    CHECK(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

void *join_thread(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

void reach_stage(int stage)
{
    current_stage = stage;
}

bool has_reached_stage(int stage)
{
    return current_stage >= stage;
}

void await_stage(int stage)
{
    while (!has_reached_stage(stage)) {
        GC_SAFEPOINT();
        sleep_milliseconds(1);
    }
}
