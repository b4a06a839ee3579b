/* The programs that check.sh inspects. Each case is built twice: on malloc, to be preloaded, and
 * with LINKED on the collector's own interface. */
#ifndef TESTS_INSPECT_SUBJECT_H
#define TESTS_INSPECT_SUBJECT_H

#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef LINKED
#  define GC_THREADS
#  include <gc/gc_inspect.h>
#  define malloc GC_malloc
#  define calloc(count, size) GC_malloc((count) * (size))
#  define realloc GC_realloc
#  define aligned_alloc GC_memalign
#  define strdup GC_strdup
#  define free GC_free
#  ifdef NO_LIBRARIES
#    undef dlopen
#    define dlopen(path, flags) NULL
#  endif
#else
#  define GC_report_leaks ((long (*)(void))dlsym(RTLD_DEFAULT, "GC_report_leaks"))
#  define GC_write_profile ((int (*)(const char *))dlsym(RTLD_DEFAULT, "GC_write_profile"))
#  define GC_why_alive ((long (*)(const void *))dlsym(RTLD_DEFAULT, "GC_why_alive"))
#endif

/* A function that keeps its name, and a frame of its own. */
#define SITE __attribute__((noinline, used)) static

static inline void *used(void *pointer)
{
    __asm__ volatile("" : "+r"(pointer) : : "memory");
    return pointer;
}

/* Erases what finished calls left below the stack pointer. */
SITE void scrub_stack(void)
{
    char area[16384];
    used(memset(area, 0, sizeof area));
}

struct node {
    struct node *next;
    char *text;
    long number;
};

struct subject {
    const char *name;
    void (*run)(const char *argument);
};

/* Each list ends with an empty entry. */
extern const struct subject leak_subjects[], heap_subjects[];

#endif
