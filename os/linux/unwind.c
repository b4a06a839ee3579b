/* libgcc's unwinder, by way of backtrace, can take any stack, but works out every frame afresh. To
 * afford a stack for each malloc, the rule for each return address is remembered in one word, and a
 * stack made of usual frames is walked by those alone. */
#include "os/unwind.h"

#include "os/linux/frame_rule.h"

#include <atomic_ops.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>

#ifdef __GLIBC__
#  include <execinfo.h>
#else
static int backtrace(void **frames, int most)
{
    (void)frames, (void)most;
    return 0;
}
#endif

#ifdef __x86_64__
enum { HAS_FRAME_RULES = true };
#else
enum { HAS_FRAME_RULES = false };
#endif

enum {
    WAYS = 2,
    SET_BITS = 15, /* of an address; the other 32 are the tag */
    MOST_LASTING = 32,
    MOST_OWN_FRAMES = 12,
    ENTRY_CODE_BYTES = 64,
};

_Static_assert(sizeof(AO_t) * WAYS << SET_BITS == OS_UNWIND_CACHE_BYTES, "the cache is all sets");

union entry {
    AO_t word;
    struct {
        struct frame_rule rule;
        uint32_t tag;
    };
};

/* libgcc's struct dwarf_eh_bases. */
struct bases {
    uintptr_t text, data, function;
};

typedef const uint8_t *entry_finder(uintptr_t code, struct bases *bases);

static struct {
    AO_t *cache;
    entry_finder *find_entry;
    struct range own, entry_code;
    struct range loader, libc, libgcc;  /* empty where they are part of the program */
    struct range lasting[MOST_LASTING]; /* some modules that are never unloaded */
    size_t lasting_count;
    bool sees_loader;
    volatile unsigned has_rules_that_may_go;
} unwinder;

/* The linker defines these for the static library, whose code has a section of its own. */
extern const char __start_gleaner_text[] __attribute__((weak, visibility("hidden")));
extern const char __stop_gleaner_text[] __attribute__((weak, visibility("hidden")));

static struct range extent_of(const struct dl_phdr_info *module)
{
    struct range extent = {0};
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &module->dlpi_phdr[i];
        if (header->p_type != PT_LOAD)
            continue;
        if (extent.end == 0)
            extent.start = module->dlpi_addr + header->p_vaddr;
        extent.end = module->dlpi_addr + header->p_vaddr + header->p_memsz;
    }
    return extent;
}

/* Whatever dlopen has added comes after the loader in the list. The caller is in libc. */
static int note_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    const struct range extent = extent_of(module);
    const uintptr_t loader = getauxval(AT_BASE);
    bool is_program = unwinder.lasting_count == 0,
         is_own = range_holds(extent, (uintptr_t)os_unwind);
    if ((is_program || is_own || (loader != 0 && range_is_empty(unwinder.loader))) &&
        unwinder.lasting_count < MOST_LASTING)
        unwinder.lasting[unwinder.lasting_count++] = extent;
    if (is_program)
        return 0;
    if (is_own && range_is_empty(unwinder.own))
        unwinder.own = extent;
    if (range_holds(extent, (uintptr_t)__builtin_return_address(0)))
        unwinder.libc = extent;
    if (range_holds(extent, loader))
        unwinder.loader = extent;
    if (range_holds(extent, (uintptr_t)unwinder.find_entry))
        unwinder.libgcc = extent;
    return 0;
}

/* A static program has libgcc in it. For any other, backtrace has just opened it. dlopen is not
 * named, or every static link would get glibc's warning about it. */
static entry_finder *entry_finder_of_libgcc(void)
{
    extern entry_finder _Unwind_Find_FDE __attribute__((weak));
    if (_Unwind_Find_FDE != NULL)
        return _Unwind_Find_FDE;
    void *(*open_library)(const char *, int) =
        (void *(*)(const char *, int))dlsym(RTLD_DEFAULT, "dlopen");
    void *libgcc = open_library ? open_library("libgcc_s.so.1", RTLD_NOW | RTLD_NOLOAD) : NULL;
    return libgcc != NULL ? (entry_finder *)dlsym(libgcc, "_Unwind_Find_FDE") : NULL;
}

bool os_unwind_start(void *cache)
{
    void *frame;
    if (backtrace(&frame, 1) == 0)
        return false;
    unwinder.find_entry = HAS_FRAME_RULES ? entry_finder_of_libgcc() : NULL;
    unwinder.cache = cache;
    unwinder.own = (struct range){(uintptr_t)__start_gleaner_text, (uintptr_t)__stop_gleaner_text};
    unwinder.entry_code = range_at(getauxval(AT_ENTRY), ENTRY_CODE_BYTES);
    dl_iterate_phdr(note_module, NULL);
    return true;
}

void os_unwind_sees_every_malloc(void)
{
    unwinder.sees_loader = !range_is_empty(unwinder.loader);
}

static bool is_lasting(uintptr_t address)
{
    for (size_t i = 0; i < unwinder.lasting_count; i++)
        if (range_holds(unwinder.lasting[i], address))
            return true;
    return false;
}

/* The loader allocates before it maps a library, which may take the place of another. */
static void forget_what_may_go(void)
{
    AO_int_store(&unwinder.has_rules_that_may_go, false);
    for (size_t i = 0; i < WAYS << SET_BITS; i++)
        if ((union entry){AO_load(&unwinder.cache[i])}.rule.may_go)
            AO_store(&unwinder.cache[i], 0);
}

/* libgcc calls malloc with the lock held that a look-up takes, so its frames end a stack. */
static struct frame_rule look_up(uintptr_t return_address)
{
    struct bases bases;
    const uintptr_t call = return_address - 1;
    const uint8_t *entry =
        range_holds(unwinder.libgcc, call) ? NULL : unwinder.find_entry(call, &bases);
    return entry != NULL ? frame_rule_at(entry, call - bases.function)
                         : (struct frame_rule){.kind = FRAME_OUTERMOST};
}

static __attribute__((noinline)) struct frame_rule learn(uintptr_t return_address, AO_t *set)
{
    int saved_errno = errno;
    union entry entry = {.rule = look_up(return_address),
                         .tag = (uint32_t)(return_address >> SET_BITS)};
    errno = saved_errno;
    entry.rule.may_go = !is_lasting(return_address);
    if (entry.rule.may_go && !unwinder.sees_loader)
        return entry.rule;
    AO_store(&set[1], AO_load(&set[0]));
    AO_store(&set[0], entry.word);
    if (entry.rule.may_go)
        AO_int_store(&unwinder.has_rules_that_may_go, true);
    return entry.rule;
}

static inline struct frame_rule rule_for(AO_t *cache, uintptr_t return_address)
{
    AO_t *set = cache + return_address % (1 << SET_BITS) * WAYS;
    for (size_t way = 0; way < WAYS; way++) {
        union entry entry = {AO_load(&set[way])};
        if (__builtin_expect(entry.tag == return_address >> SET_BITS, 1))
            return entry.rule;
    }
    return learn(return_address, set);
}

struct cursor {
    const uintptr_t *sp, *fp;
};

/* Moves to the caller's frame. False if that cannot be done, or would not be a move upwards. */
static inline bool step(struct cursor *cursor, struct frame_rule rule)
{
    const uintptr_t *top = cursor->sp + rule.words;
    if (__builtin_expect(rule.kind != FRAME_BY_SP, 0)) {
        top = cursor->fp + rule.words;
        if (rule.kind != FRAME_BY_FP || top <= cursor->sp)
            return false;
    }
    const uintptr_t *saved = (const uintptr_t *)top[-(int)(rule.saved_fp + !rule.saved_fp)];
    __asm__("" : "+r"(saved)); /* so that the choice below is no branch */
    *cursor = (struct cursor){top, rule.saved_fp != 0 ? saved : cursor->fp};
    return true;
}

/* SIZE_MAX on meeting an unusual frame. */
static size_t walk_by_rules(const uintptr_t *frame, uintptr_t *frames, size_t most)
{
    AO_t *const cache = unwinder.cache;
    struct cursor cursor = {frame + 2, (const uintptr_t *)frame[0]};
    while (range_holds(unwinder.own, cursor.sp[-1]))
        if (!step(&cursor, rule_for(cache, cursor.sp[-1])))
            return SIZE_MAX;
    size_t count = 0;
    for (uintptr_t address; count < most && (address = cursor.sp[-1]) != 0;) {
        frames[count++] = address;
        struct frame_rule rule = rule_for(cache, address);
        if (!step(&cursor, rule))
            return rule.kind == FRAME_UNUSUAL ? SIZE_MAX : count;
    }
    return count;
}

static __attribute__((noinline)) size_t walk_fully(const void *from, uintptr_t *frames, size_t most)
{
    void *all[MOST_OWN_FRAMES + OS_MOST_FRAMES];
    int saved_errno = errno;
    size_t next = 0, count = 0, end = (size_t)backtrace(all, (int)(MOST_OWN_FRAMES + most));
    errno = saved_errno;
    while (next < end && all[next] != from)
        next++;
    while (next < end && range_holds(unwinder.own, (uintptr_t)all[next]))
        next++;
    while (next < end && count < most)
        frames[count++] = (uintptr_t)all[next++];
    return count;
}

static bool is_start_up(uintptr_t address)
{
    return range_holds(unwinder.libc, address) || range_holds(unwinder.own, address) ||
           range_holds(unwinder.entry_code, address);
}

size_t os_unwind(struct os_caller caller, uintptr_t *frames, size_t most)
{
    size_t count =
        unwinder.find_entry != NULL ? walk_by_rules(caller.frame, frames, most) : SIZE_MAX;
    if (count == SIZE_MAX)
        count = walk_fully(caller.return_address, frames, most);
    if (count > 0 && range_holds(unwinder.loader, frames[0]) &&
        AO_int_load(&unwinder.has_rules_that_may_go))
        forget_what_may_go();
    while (count > 1 && is_start_up(frames[count - 1]))
        count--;
    return count;
}
