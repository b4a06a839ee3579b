/* What only Windows has: its threads, fibers, DLLs, thread-local slots and exceptions. */
#include <windows.h>

#include "tests/support/cases.h"

static HANDLE start(LPTHREAD_START_ROUTINE body, void *argument)
{
    HANDLE thread = CreateThread(NULL, 0, body, argument, 0, NULL);
    CHECK(thread != NULL);
    return thread;
}

static DWORD finish(HANDLE thread)
{
    DWORD code;
    GC_PREPARE_BLOCKING;
    CHECK(WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0);
    GC_FINISH_BLOCKING;
    CHECK(GetExitCodeThread(thread, &code) && CloseHandle(thread));
    return code;
}

static DWORD exit_if_registered(void *argument UNUSED)
{
    ExitThread(GC_thread_is_registered() ? 7 : 1);
}

static unsigned end_if_registered(void *argument UNUSED)
{
    _endthreadex(GC_thread_is_registered() ? 7 : 1);
    return 1;
}

static NOINLINE HANDLE create_suspended(struct watch *watch, bool with_runtime)
{
    void *argument = watch_allocate(watch);
    return with_runtime
               ? (HANDLE)_beginthreadex(NULL, 0, end_if_registered, argument, CREATE_SUSPENDED, 0)
               : CreateThread(NULL, 0, exit_if_registered, argument, CREATE_SUSPENDED, NULL);
}

TEST(arguments_wait_for_their_threads)
{
    HANDLE threads[BATCH];
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++)
        CHECK((threads[i] = create_suspended(watch, i % 2)) != NULL);
    CHECK_KEPT(watch);
    for (size_t i = 0; i < BATCH; i++)
        CHECK(ResumeThread(threads[i]) == 1 && finish(threads[i]) == 7);
    CHECK_RECLAIMED(watch);
}

static DWORD allocate_for_ever(void *argument UNUSED)
{
    opaque_pointer(GC_MALLOC(16));
    reach_stage(1);
    Sleep(INFINITE);
    return 0;
}

TEST(terminated_thread_is_forgotten)
{
    HANDLE thread = start(allocate_for_ever, NULL);
    await_stage(1);
    CHECK(TerminateThread(thread, 3) && finish(thread) == 3);
    static slot slots[BATCH];
    CHECK_SCANNED(slots);
}

static slot *call_library(HMODULE library, const char *name)
{
    CHECK(library != NULL && GetProcAddress(library, name) != NULL);
    return ((slot * (*)(void))(void *)GetProcAddress(library, name))();
}

TEST(data_of_a_library)
{
    HMODULE library = LoadLibraryA(getenv("LIBRARY"));
    struct watch *watch = watch_slots(call_library(library, "library_data"));
    CHECK_KEPT(watch);
    CHECK(FreeLibrary(library));
    CHECK_RECLAIMED(watch);
}

static struct watch *volatile watch_of_other;

static void check_other_thread_holds(LPTHREAD_START_ROUTINE body)
{
    HANDLE thread = start(body, NULL);
    await_stage(1);
    CHECK_KEPT(watch_of_other);
    reach_stage(2);
    finish(thread);
    CHECK_RECLAIMED(watch_of_other);
}

static DWORD hold_until_told(struct watch *watch)
{
    watch_of_other = watch;
    scrub_stack();
    reach_stage(1);
    await_stage(2);
    return 0;
}

static DWORD hold_in_library_locals(void *argument UNUSED)
{
    HMODULE library = LoadLibraryA(getenv("LIBRARY"));
    return hold_until_told(watch_slots(call_library(library, "library_locals")));
}

TEST(thread_locals_of_a_library)
{
    check_other_thread_holds(hold_in_library_locals);
}

/* More than the 64 that a thread starts with. */
static DWORD hold_in_slots(void *argument UNUSED)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++)
        CHECK(TlsSetValue(TlsAlloc(), watch_allocate(watch)));
    return hold_until_told(watch);
}

TEST(thread_local_slots)
{
    check_other_thread_holds(hold_in_slots);
}

/* Enough to fill several chunks. */
static DWORD hold_in_fiber_slots(void *argument UNUSED)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++)
        CHECK(FlsSetValue(FlsAlloc(NULL), watch_allocate(watch)));
    return hold_until_told(watch);
}

TEST(fiber_local_slots)
{
    check_other_thread_holds(hold_in_fiber_slots);
}

static DWORD hold_at_end_of_large_variable(void *argument UNUSED)
{
    static _Thread_local _Alignas(256) slot large[MIB];
    return hold_until_told(watch_slots(large + MIB - BATCH));
}

TEST(large_aligned_thread_local)
{
    check_other_thread_holds(hold_at_end_of_large_variable);
}

static struct watch *watch_during_move;

/* A realloc that stops where only its own frame leads to the block. */
static void *move_and_hold(void *old, size_t bytes)
{
    void *moved = malloc(bytes);
    memcpy(moved, old, _msize(old));
    SecureZeroMemory(old, _msize(old));
    free(old);
    if (!has_reached_stage(1)) {
        if (case_argument(0))
            GC_PREPARE_BLOCKING;
        hold_until_told(watch_during_move);
        if (case_argument(0))
            GC_FINISH_BLOCKING;
    }
    return moved;
}

/* `name` is a DLL's, or NULL for the program. */
static void replace_realloc_in(const char *name)
{
    char *base = (char *)GetModuleHandleA(name);
    const IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    IMAGE_DATA_DIRECTORY table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
    void **imports = (void **)(base + table.VirtualAddress);
    void *real = (void *)GetProcAddress(GetModuleHandleA("msvcrt.dll"), "realloc");
    DWORD before;
    CHECK(VirtualProtect(imports, table.Size, PAGE_READWRITE, &before));
    for (size_t i = 0; i < table.Size / sizeof *imports; i++)
        if (imports[i] == real)
            imports[i] = (void *)move_and_hold;
}

static DWORD move_keys(void *argument UNUSED)
{
    pthread_key_t key;
    watch_during_move = watch_new();
    for (size_t i = 0; i < BATCH; i++)
        CHECK(pthread_key_create(&key, NULL) == 0 &&
              pthread_setspecific(key, watch_allocate(watch_during_move)) == 0);
    replace_realloc_in("libwinpthread-1.dll");
    CHECK(pthread_key_create(&key, NULL) == 0 && pthread_setspecific(key, &key) == 0);
    CHECK(has_reached_stage(1));
    return 0;
}

TEST(keys_whose_table_is_moving)
{
    check_other_thread_holds(move_keys);
}

#define USE_A_VARIABLE                                                                             \
  {                                                                                                \
    static _Thread_local int variable;                                                             \
    opaque_pointer(&variable);                                                                     \
  }
#define FOUR_TIMES(statement) statement statement statement statement

static DWORD move_variables(void *argument UNUSED)
{
    static _Thread_local slot slots[BATCH];
    watch_during_move = watch_slots(slots);
    replace_realloc_in(NULL);
    FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(USE_A_VARIABLE)))
    CHECK(has_reached_stage(1));
    return 0;
}

TEST(variables_whose_table_is_moving)
{
    check_other_thread_holds(move_variables);
}

/* Slots that point at what cannot be read, or at the start of something that cannot be. */
TEST(slots_that_lead_nowhere)
{
    size_t *page = VirtualAlloc(NULL, 8 * KIB, MEM_RESERVE, PAGE_NOACCESS);
    CHECK(page != NULL && VirtualAlloc(page, 4 * KIB, MEM_COMMIT, PAGE_READWRITE) != NULL);
    size_t *end = page + 4 * KIB / sizeof *page;
    page[0] = end[-1] = 40;
    page[1] = (size_t)(end + 1);
    void *values[] = {page, end - 1, end, (char *)end - 1, (void *)-8};
    for (size_t i = 0; i < LENGTH(values); i++)
        CHECK(TlsSetValue(TlsAlloc(), values[i]) && FlsSetValue(FlsAlloc(NULL), values[i]));
    static slot slots[BATCH];
    CHECK_SCANNED(slots);
}

static LONG hold_in_handler(EXCEPTION_POINTERS *exception UNUSED)
{
    slot locals[BATCH];
    hold_until_told(watch_slots(locals));
    opaque_pointer(locals);
    return EXCEPTION_CONTINUE_EXECUTION;
}

static DWORD raise_exception(void *argument UNUSED)
{
    CHECK(AddVectoredExceptionHandler(TRUE, hold_in_handler) != NULL);
    RaiseException(1, 0, 0, NULL);
    return 0;
}

TEST(thread_in_an_exception)
{
    check_other_thread_holds(raise_exception);
}

static struct watch *watch_of_home;

static void hold_on_fiber(void *home)
{
    slot locals[BATCH];
    struct watch *watch = watch_slots(locals);
    CHECK_KEPT(watch);
    hold_until_told(watch);
    CHECK_INTACT(watch_of_home);
    opaque_pointer(locals);
    SwitchToFiber(home);
}

static DWORD switch_to_fiber(void *argument UNUSED)
{
    slot locals[BATCH];
    watch_of_home = watch_slots(locals);
    void *fiber = CreateFiber(0, hold_on_fiber, ConvertThreadToFiber(NULL));
    SwitchToFiber(fiber);
    DeleteFiber(fiber);
    opaque_pointer(locals);
    return 0;
}

TEST(fiber_and_the_stack_that_it_left)
{
    check_other_thread_holds(switch_to_fiber);
}

static void *home_fiber;
static struct watch *watch_of_fibers;

static void hold_argument(void *argument UNUSED)
{
    FAIL("this fiber was not meant to run");
}

static void hold_on_stack(void *argument UNUSED)
{
    slot object = watch_allocate(watch_of_fibers);
    SwitchToFiber(home_fiber);
    opaque_pointer(object);
}

/* SwitchToFiber saves this register in the fiber's record. */
static void hold_in_register(void *argument UNUSED)
{
    register void *object __asm__("r15") = watch_allocate(watch_of_fibers);
    __asm__ volatile("" : "+r"(object));
    SwitchToFiber(home_fiber);
    __asm__ volatile("" : "+r"(object));
}

static void hold_in_fls(void *argument UNUSED)
{
    CHECK(FlsSetValue(FlsAlloc(NULL), watch_allocate(watch_of_fibers)));
    scrub_stack();
    SwitchToFiber(home_fiber);
}

static NOINLINE void *make_idle_fiber(LPFIBER_START_ROUTINE body)
{
    if (body == hold_argument)
        return CreateFiber(0, body, watch_allocate(watch_of_fibers));
    void *fiber = CreateFiberEx(0, 0, 0, body, NULL);
    SwitchToFiber(fiber);
    return fiber;
}

TEST(idle_fibers_are_roots_until_deleted)
{
    LPFIBER_START_ROUTINE bodies[] = {hold_argument, hold_on_stack, hold_in_register, hold_in_fls};
    home_fiber = ConvertThreadToFiberEx(NULL, 0);
    for (size_t way = 0; way < LENGTH(bodies); way++) {
        void *fibers[BATCH];
        watch_of_fibers = watch_new();
        for (size_t i = 0; i < BATCH; i++)
            fibers[i] = make_idle_fiber(bodies[way]);
        CHECK_KEPT(watch_of_fibers);
        for (size_t i = 0; i < BATCH; i++)
            DeleteFiber(fibers[i]);
        CHECK_RECLAIMED(watch_of_fibers);
    }
    CHECK(ConvertFiberToThread());
}

static DWORD end_as_fiber(void *argument)
{
    return ConvertThreadToFiber(argument) != NULL;
}

TEST(fiber_ends_with_its_thread)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++)
        CHECK(finish(start(end_as_fiber, watch_allocate(watch))));
    CHECK_RECLAIMED(watch);
}

static DWORD do_nothing(void *argument UNUSED)
{
    return 0;
}

/* From here on, threads start behind the collector's back. */
#undef CreateThread

static DWORD take_every_lock(void *argument UNUSED)
{
    while (!has_reached_stage(1)) {
        HMODULE library = LoadLibraryA(getenv("LIBRARY"));
        CHECK(library != NULL && FreeLibrary(library));
        free(opaque_pointer(malloc(100)));
        finish(CreateThread(NULL, 0, do_nothing, NULL, 0, NULL));
    }
    return 0;
}

TEST(beside_the_loader_and_threads_that_come_and_go)
{
    slot locals[BATCH];
    struct watch *watch = watch_slots(locals);
    HANDLE threads[] = {start(take_every_lock, NULL), start(take_every_lock, NULL)};
    GC_word before = GC_get_gc_no();
    for (int i = 0; i < 200; i++)
        GC_gcollect();
    CHECK_THAT(GC_get_gc_no() - before, >, 100);
    reach_stage(1);
    finish(threads[0]);
    finish(threads[1]);
    CHECK_KEPT(watch);
    opaque_pointer(locals);
}

TEST(last_error_is_left_alone)
{
    SetLastError(1234);
    GC_word before = GC_get_gc_no();
    while (GC_get_gc_no() < before + 3) {
        opaque_pointer(GC_MALLOC(1000));
        GC_PREPARE_BLOCKING;
        GC_FINISH_BLOCKING;
        CHECK_THAT(GetLastError(), ==, 1234);
    }
}

static void check_late_stores(slot *slots)
{
    churn_through_cycles(2);
    struct watch *watch = watch_slots(slots);
    churn_through_cycles(3);
    CHECK_INTACT(watch);
    clear_slots(slots);
    CHECK_RECLAIMED(watch);
}

TEST(large_root_that_cannot_be_watched)
{
    char *root = unscanned_memory(8 * MIB);
    GC_add_roots(root, root + 8 * MIB);
    check_late_stores((slot *)(root + 4 * MIB));
}

TEST(stores_across_reservations)
{
    const size_t reservation = 128 * MIB;
    GC_set_free_space_divisor(20);
    char *large = GC_MALLOC(reservation + MIB);
    uintptr_t border = ((uintptr_t)large + 4 * KIB + reservation) / reservation * reservation;
    check_late_stores((slot *)border - BATCH / 2);
    opaque_pointer(large);
}

TEST_WITH(log_file, BEFORE_INIT | UNLISTED)
{
    char line[64] = "";
    DeleteFileA(getenv("GC_LOG_FILE"));
    GC_INIT();
    collect();
    FILE *log = fopen(getenv("GC_LOG_FILE"), "r");
    CHECK(log != NULL && fgets(line, sizeof line, log) != NULL && fclose(log) == 0);
    CHECK(strstr(line, "gleaner: version") == line);
    CHECK(DeleteFileA(getenv("GC_LOG_FILE")));
}
