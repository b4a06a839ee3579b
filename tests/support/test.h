/* What every whole-program test needs: checks, and ways to be rid of stale pointers.
 * Include this first, because it chooses what the system's headers and gc.h declare. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#ifndef _GNU_SOURCE
#  define _GNU_SOURCE
#endif
#define GC_THREADS
#ifdef _WIN32
#  define GC_WIN32_PTHREADS
#endif

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gc.h>
#include <gc/gc_coop.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define NOINLINE __attribute__((noinline))
#define UNUSED __attribute__((unused))

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))

/* Compares two unsigned numbers, and shows both if that fails. */
#define CHECK_THAT(left, relation, right)                                                          \
  do {                                                                                             \
    unsigned long long left_value = (left), right_value = (right);                                 \
    if (!(left_value relation right_value))                                                        \
      FAIL("%s %s %s, with %llu and %llu", #left, #relation, #right, left_value, right_value);     \
  } while (0)

_Noreturn void fail_at(const char *file, int line, const char *format, ...);

/* Ends a test that this machine cannot run. */
_Noreturn void skip(const char *reason);

#if defined(__linux__) && !defined(__GLIBC__)
#  include "tests/ports/musl.h"
#endif

/* Makes the compiler forget what it knows about a value, and keep it until here. */
static inline uintptr_t opaque(uintptr_t value)
{
    __asm__ volatile("" : "+r"(value) : : "memory");
    return value;
}

static inline void *opaque_pointer(const volatile void *pointer)
{
    return (void *)opaque((uintptr_t)pointer);
}

/* An address in a form that keeps nothing alive. */
typedef uintptr_t hidden_pointer;

static inline hidden_pointer hide(const void *pointer)
{
    return opaque(~(uintptr_t)pointer);
}

static inline void *reveal(hidden_pointer hidden)
{
    return (void *)~opaque(hidden);
}

/* Scatters the bits of a number (the finalizer of SplitMix64). */
static inline uint64_t scramble(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

static inline size_t random_below(uint64_t *state, size_t limit)
{
    *state += 0x9e3779b97f4a7c15;
    return scramble(*state) % limit;
}

bool is_filled(const void *memory, int byte, size_t size);

/* Zeroed memory that the collector does not look at. */
void *unscanned_memory(size_t size);

/* Erases what finished calls left below the stack pointer, and in vector registers. */
void scrub_stack(void);
void scrub_vector_registers(void);

/* Collects fully, and checks that a collection took place. */
void collect(void);

/* Allocates, overwrites and drops about this many bytes, in objects of several small sizes. */
void churn(size_t bytes);

/* Churns until the collector has started and finished this many cycles of its own accord. */
void churn_through_cycles(unsigned cycles);

pthread_t start_thread(void *(*body)(void *), void *argument);
void *join_thread(pthread_t thread);

/* Threads take turns through one rising number. Waiting polls, outside any blocking region. */
void reach_stage(int stage);
bool has_reached_stage(int stage);
void await_stage(int stage);

#endif
