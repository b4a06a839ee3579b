/* A coroutine of makecontext's, or a signal handler on an alternate stack, leaves a sign in its
 * oldest frame. A stale sign only makes the collector scan more than it needs to. */
#include "os/stacks.h"

#include "machine.h"

#include <signal.h>
#include <ucontext.h>

/* musl has none, and a static program has it only if it uses it. */
#pragma weak makecontext

enum { NO_SIGN = 0x6e6f6e65, SMALLEST_SIGNAL_STACK = 2048, STRETCH_BYTES = 256 };

typedef uint32_t four_halves __attribute__((vector_size(16), aligned(8), may_alias));

const size_t os_red_zone_bytes = MACHINE_RED_ZONE;

static void never_run(void)
{
}

/* The address in libc that every coroutine returns to. It is the one address that makecontext
 * stores, other than those that it was given. */
static uintptr_t coroutine_exit(void)
{
    static struct {
        uintptr_t stack[32];
        ucontext_t context;
    } sample;
    const struct range itself = range_at((uintptr_t)&sample, sizeof sample);
    if (makecontext == NULL)
        return NO_SIGN;
    sample.context.uc_stack = (stack_t){.ss_sp = sample.stack, .ss_size = sizeof sample.stack};
    makecontext(&sample.context, never_run, 0);
    for (const volatile uintptr_t *word = sample.stack; (uintptr_t)word < itself.end; word++)
        if (*word > sizeof sample && *word != (uintptr_t)never_run && !range_holds(itself, *word))
            return *word;
    return NO_SIGN;
}

/* A signal's frame describes the alternate stack that it lies on. */
static bool is_in_signal_frame(const uintptr_t *words, struct range stack, uintptr_t pointer)
{
    struct range described = range_at(words[offsetof(stack_t, ss_sp) / sizeof *words],
                                      words[offsetof(stack_t, ss_size) / sizeof *words]);
    return described.start > stack.start && range_holds(described, pointer) &&
           range_holds(described, (uintptr_t)words) && described.end <= stack.end &&
           range_size(described) >= SMALLEST_SIGNAL_STACK;
}

/* The sign is kept inverted, so that the collector's own frames never show it. */
static volatile uintptr_t inverted_sign;

static bool has_sign(uintptr_t stretch, struct range stack, uintptr_t pointer)
{
    const uintptr_t wanted = inverted_sign;
    for (const uintptr_t *word = (const uintptr_t *)stretch;
         (uintptr_t)word < stretch + STRETCH_BYTES &&
         (uintptr_t)word + sizeof(stack_t) <= stack.end;
         word++)
        if (~*word == wanted || is_in_signal_frame(word, stack, pointer))
            return true;
    return false;
}

/* Few stretches hold even the low half of the sign, or of an address in the unused stack. */
static bool may_have_sign(uintptr_t stretch, struct range unused)
{
    const uint32_t wanted = (uint32_t)inverted_sign, lowest = (uint32_t)unused.start;
    const uint32_t spread =
        range_size(unused) > UINT32_MAX ? UINT32_MAX : (uint32_t)range_size(unused);
    const four_halves *halves = (const four_halves *)stretch;
    four_halves hits = {0};
    for (size_t i = 0; i < STRETCH_BYTES / sizeof *halves; i++)
        hits |= (four_halves)((~halves[i] == wanted) | (halves[i] - lowest <= spread));
    return (hits[0] | hits[2]) != 0;
}

bool os_stack_has_inner(struct range stack, uintptr_t pointer)
{
    if (inverted_sign == 0)
        inverted_sign = ~coroutine_exit();
    const struct range unused = {stack.start, pointer};
    for (uintptr_t stretch = align_up(pointer, sizeof stretch); stretch < stack.end;
         stretch += STRETCH_BYTES)
        if ((stretch + STRETCH_BYTES > stack.end || may_have_sign(stretch, unused)) &&
            has_sign(stretch, stack, pointer))
            return true;
    return false;
}
