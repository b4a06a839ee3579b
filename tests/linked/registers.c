/* Pointers that a stopped thread has only in its registers, or below its stack pointer. */
#include "tests/support/cases.h"

/* Each routine loads pointers from `source`, sets `state` to 1, and spins until it is 2. */
static slot source[BATCH];
static atomic_int state;

#define OPERANDS : : "r"(source), "r"(&state) : "memory", "cc"

#if defined(__x86_64__)
#  define SPIN "movl $1, (%1)\n 1: pause\n cmpl $2, (%1)\n jne 1b\n"

enum { GENERAL_POINTERS = 12, VECTOR_POINTERS = 32 };

static void *spin_with_general(void *unused)
{
    __asm__ volatile(".set .Lplace, 0\n"
                     ".irp name, rax, rbx, rcx, rdx, r8, r9, r10, r11, r12, r13, r14, r15\n"
                     "movq .Lplace(%0), %%\\name\n .set .Lplace, .Lplace + 8\n"
                     ".endr\n" SPIN OPERANDS,
                     "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
                     "r15");
    return unused;
}

#  define EACH_VECTOR(instruction)                                                                 \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n" instruction "\n.endr\n"
#  define VECTORS                                                                                  \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",       \
        "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"

static void *spin_with_vectors(void *unused)
{
    __asm__ volatile(EACH_VECTOR("movups 16 * \\n(%0), %%xmm\\n") SPIN OPERANDS, VECTORS);
    return unused;
}

static void *spin_with_wide_vectors(void *unused)
{
    __asm__ volatile(EACH_VECTOR("vmovups 32 * \\n(%0), %%ymm\\n") SPIN "vzeroupper" OPERANDS,
                     VECTORS);
    return unused;
}
#elif defined(__aarch64__)
#  define SPIN "mov w0, 1\n stlr w0, [%1]\n 1: ldar w0, [%1]\n cmp w0, 2\n b.ne 1b\n"

enum { GENERAL_POINTERS = 12, VECTOR_POINTERS = 16 };

static void *spin_with_general(void *unused)
{
    __asm__ volatile(
        "ldp x1, x2, [%0]\n ldp x7, x8, [%0, 16]\n ldp x9, x15, [%0, 32]\n"
        "ldp x16, x17, [%0, 48]\n ldp x19, x20, [%0, 64]\n ldp x28, x30, [%0, 80]\n" SPIN OPERANDS,
        "x0", "x1", "x2", "x7", "x8", "x9", "x15", "x16", "x17", "x19", "x20", "x28", "x30");
    return unused;
}

static void *spin_with_vectors(void *unused)
{
    __asm__ volatile("ldp q0, q7, [%0]\n ldp q8, q15, [%0, 32]\n"
                     "ldp q16, q17, [%0, 64]\n ldp q30, q31, [%0, 96]\n" SPIN OPERANDS,
                     "x0", "v0", "v7", "v8", "v15", "v16", "v17", "v30", "v31");
    return unused;
}
#else
#  error "write the two routines for this processor"
#endif

static NOINLINE struct watch *fill_source(size_t count)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < count; i++)
        source[i] = watch_allocate(watch);
    return watch;
}

static void check_spinner(void *(*spin)(void *), size_t count)
{
    struct watch *watch = fill_source(count);
    pthread_t thread = start_thread(spin, NULL);
    while (state != 1)
        sleep_milliseconds(1);
    clear_slots(source);
    CHECK_KEPT(watch);
    state = 2;
    join_thread(thread);
}

TEST(general)
{
    check_spinner(spin_with_general, GENERAL_POINTERS);
}

TEST(vector)
{
    check_spinner(spin_with_vectors, VECTOR_POINTERS);
}

#ifdef __x86_64__
TEST(wide_vector)
{
    if (!__builtin_cpu_supports("avx"))
        skip("no AVX");
    check_spinner(spin_with_wide_vectors, 64);
}
#endif

#if defined(__x86_64__) && !defined(_WIN32)
static void *spin_with_red_zone(void *unused)
{
    scrub_stack(); /* a function that calls keeps nothing of its own in the red zone */
    __asm__ volatile(EACH_VECTOR("movq 8 * \\n(%0), %%rax\n movq %%rax, 8 * \\n - 128(%%rsp)")
                         SPIN OPERANDS,
                     "rax");
    return unused;
}

TEST(red_zone)
{
    check_spinner(spin_with_red_zone, 16);
}
#endif
