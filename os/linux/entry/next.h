/* How a wrapper takes the place of one of libc's functions, and reaches the original. */
#ifndef OS_LINUX_ENTRY_NEXT_H
#define OS_LINUX_ENTRY_NEXT_H

#include "src/base/basics.h"

typedef void any_function(void);

/* The definition of a name that the program would have used without this library. */
struct next {
    any_function *volatile function; /* NULL until it is looked up */
    const char *name;
};

/* A function that libc lacks fails with ENOSYS. It keeps errno. */
any_function *next_look_up(struct next *next);

static inline any_function *next_function(struct next *next)
{
    any_function *function = next->function;
    return LIKELY(function != NULL) ? function : next_look_up(next);
}

/* The section gathers them, so that all are looked up at start-up, and none in a signal handler. */
#define DEFINE_NEXT(symbol)                                                                        \
  static struct next next_##symbol                                                                 \
      __attribute__((used, section("next_definitions"), aligned(WORD_BYTES))) = {NULL, #symbol}

/* Opens the definition of a wrapper. Only its symbol bears libc's name, so it cannot clash with the
 * macros, inline functions and redirections of libc's headers. */
#define WRAPPER(type, symbol, ...)                                                                 \
  __attribute__((visibility("default"))) type wrapper_##symbol(__VA_ARGS__) __asm__(#symbol);      \
  type wrapper_##symbol(__VA_ARGS__)

/* The original, with the type of its wrapper. */
#define NEXT(symbol) ((__typeof__(wrapper_##symbol) *)next_function(&next_##symbol))

/* Most wrappers never look at most of their arguments. Every 64-bit Linux passes six integers or
 * pointers in registers, and returns one, so a single type stands for all those functions. */
#define SIX_WORDS long a, long b, long c, long d, long e, long f
#define THE_WORDS a, b, c, d, e, f
typedef long word_function(SIX_WORDS);

static inline long next_call(SIX_WORDS, struct next *next)
{
    return ((word_function *)next_function(next))(THE_WORDS);
}

/* A wrapper that is only a jump to the original while `is_direct` holds. Otherwise it is
 * `detour(THE_WORDS, next, ...)`, with any further arguments given here. */
#define WRAP(symbol, is_direct, detour, ...)                                                       \
  DEFINE_NEXT(symbol);                                                                             \
  WRAPPER(long, symbol, SIX_WORDS)                                                                 \
  {                                                                                                \
    word_function *original = (word_function *)next_##symbol.function;                             \
    if (LIKELY(original != NULL && (is_direct)))                                                   \
      return original(THE_WORDS);                                                                  \
    return detour(THE_WORDS, &next_##symbol, ##__VA_ARGS__);                                       \
  }                                                                                                \
  _Static_assert(true, "a semicolon follows")

#endif
