/* Children that share their parent's memory, and exec. */
#include "os/linux/entry/children.h"

#include "os/linux/entry/bracket.h"

#include <sched.h>
#include <stdarg.h>
#include <unistd.h>

void children_note_clone(uint64_t flags)
{
    if ((flags & (CLONE_VM | CLONE_SETTLS)) == CLONE_VM)
        expect_lodger(flags & CLONE_VFORK ? LODGER_UNTIL_PARENT_RUNS : LODGER_FOR_GOOD);
}

DEFINE_NEXT(clone);
WRAPPER(int, clone, int (*start)(void *), void *stack, int flags, void *argument, ...)
{
    va_list rest;
    va_start(rest, argument);
    void *parent_id = va_arg(rest, void *);
    void *locals = va_arg(rest, void *);
    void *child_id = va_arg(rest, void *);
    va_end(rest);
    children_note_clone((unsigned)flags);
    return NEXT(clone)(start, stack, flags, argument, parent_id, locals, child_id);
}

DEFINE_NEXT(vfork);

any_function *children_before_vfork(void);
__attribute__((used)) any_function *children_before_vfork(void)
{
    children_note_clone(CLONE_VM | CLONE_VFORK);
    return next_function(&next_vfork);
}

/* vfork returns twice, so its wrapper can leave no frame: it calls the above, and jumps on. */
#if defined(__x86_64__)
#  define VFORK_CODE                                                                               \
    "endbr64; push %rax; .cfi_adjust_cfa_offset 8; call children_before_vfork;"                    \
    "pop %rcx; .cfi_adjust_cfa_offset -8; jmp *%rax\n"
#elif defined(__aarch64__)
#  define VFORK_CODE                                                                               \
    "hint 34; stp x29, x30, [sp, -16]!; .cfi_adjust_cfa_offset 16; .cfi_offset 30, -8;"            \
    "bl children_before_vfork; mov x16, x0;"                                                       \
    "ldp x29, x30, [sp], 16; .cfi_adjust_cfa_offset -16; .cfi_restore 30; br x16\n"
#endif

__asm__(".pushsection .text; .balign 16; .globl vfork; .type vfork, %function\n"
        "vfork: .cfi_startproc\n" VFORK_CODE ".cfi_endproc; .size vfork, . - vfork; .popsection");

/* A stop signal that outlived exec would kill the new program. Linux discards it, since it poses as
 * a timer's, but no manual promises that. In a region none is pending, and none is sent. */
#define EXECUTES(symbol) WRAP(symbol, is_alone(), call_blocking)

EXECUTES(execve);
EXECUTES(execv);
EXECUTES(execvp);
EXECUTES(execvpe);
EXECUTES(fexecve);
#ifdef __GLIBC__
EXECUTES(execveat);
#endif

/* With the NULL at the end. */
static size_t count_arguments(const char *first, va_list *rest)
{
    va_list copy;
    va_copy(copy, *rest);
    size_t count = 1;
    for (const char *argument = first; argument != NULL; argument = va_arg(copy, const char *))
        count++;
    va_end(copy);
    return count;
}

static int execute_list(struct next *next, const char *file, const char *first, va_list *rest)
{
    const size_t count = count_arguments(first, rest);
    const char *arguments[count];
    for (size_t i = 0; i < count; i++)
        arguments[i] = i == 0 ? first : va_arg(*rest, const char *);
    char **environment = next == &next_execve ? va_arg(*rest, char **) : NULL;
    return (int)call_blocking((long)file, (long)arguments, (long)environment, 0, 0, 0, next);
}

#define EXECUTES_LIST(symbol, with_vector)                                                         \
  WRAPPER(int, symbol, const char *file, const char *first, ...)                                   \
  {                                                                                                \
    va_list rest;                                                                                  \
    va_start(rest, first);                                                                         \
    int result = execute_list(&next_##with_vector, file, first, &rest);                            \
    va_end(rest);                                                                                  \
    return result;                                                                                 \
  }                                                                                                \
  _Static_assert(true, "a semicolon follows")

EXECUTES_LIST(execl, execv);
EXECUTES_LIST(execle, execve);
EXECUTES_LIST(execlp, execvp);
