/* WaitOnAddress keeps its waiters behind locks that a suspended thread may hold. So here a waiter
 * takes a seat, which names its word and has an event, and a waker looks along the seats. Both need
 * only single atomic steps, and a thread can be suspended between any two. */
#include "os/sync.h"

#include "os/windows/system.h"

#include <atomic_ops.h>

/* Any further waiters poll. */
enum { SEATS = 1 << 14 };

enum { NS_PER_SECOND = 1000000000, NS_PER_MILLISECOND = 1000000 };

struct seat {
    AO_t word; /* its address, or 0 when the seat is free */
    AO_t event;
};

static AO_t seats_address;
static AO_t seats_used;

uint64_t os_now(void)
{
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (uint64_t)(ticks.QuadPart / frequency.QuadPart * NS_PER_SECOND +
                      ticks.QuadPart % frequency.QuadPart * NS_PER_SECOND / frequency.QuadPart);
}

static struct seat *seat_at(size_t index)
{
    return (struct seat *)AO_load_acquire(&seats_address) + index;
}

static bool have_seats(void)
{
    if (AO_load(&seats_address) != 0)
        return true;
    void *seats = allocate_pages(SEATS * sizeof(struct seat));
    if (seats != NULL && !AO_compare_and_swap_full(&seats_address, 0, (AO_t)seats))
        VirtualFree(seats, 0, MEM_RELEASE);
    return seats != NULL;
}

static struct seat *take_seat(const volatile unsigned *word)
{
    for (size_t index = 0; index < SEATS && have_seats(); index++) {
        struct seat *seat = seat_at(index);
        if (AO_load(&seat->word) != 0 || !AO_compare_and_swap_full(&seat->word, 0, (AO_t)word))
            continue;
        for (size_t used; (used = AO_load(&seats_used)) <= index;)
            AO_compare_and_swap_full(&seats_used, used, index + 1);
        if (seat->event == 0)
            AO_store_full(&seat->event, (AO_t)CreateEventW(NULL, FALSE, FALSE, NULL));
        return seat;
    }
    return NULL;
}

void os_wait(const volatile unsigned *word, unsigned expected, uint64_t timeout_ns)
{
    /* The system's timer is too coarse for less. */
    uint64_t milliseconds = timeout_ns / NS_PER_MILLISECOND;
    if (milliseconds == 0) {
        os_yield();
        return;
    }
    KEEP_LAST_ERROR;
    struct seat *seat = take_seat(word);
    if (seat == NULL || seat->event == 0)
        Sleep(1);
    else if (AO_int_load_full(word) == expected)
        WaitForSingleObject((HANDLE)seat->event,
                            milliseconds < INFINITE ? (DWORD)milliseconds : INFINITE);
    if (seat != NULL)
        AO_store_full(&seat->word, 0);
}

uint64_t os_signals_defer(void)
{
    return 0;
}

void os_signals_restore(uint64_t before)
{
    (void)before;
}

/* It starts after the seat that was last woken, so that each waiter has its turn. */
static void wake(const volatile unsigned *word, size_t most)
{
    static AO_t last_woken;
    KEEP_LAST_ERROR;
    size_t used = AO_load_full(&seats_used), index = AO_load(&last_woken);
    for (size_t left = used; left > 0 && most > 0; left--) {
        index = index + 1 < used ? index + 1 : 0;
        const struct seat *seat = seat_at(index);
        if (AO_load(&seat->word) == (AO_t)word && AO_load(&seat->event) != 0) {
            AO_store(&last_woken, index);
            SetEvent((HANDLE)seat->event);
            most--;
        }
    }
}

void os_wake_one(const volatile unsigned *word)
{
    wake(word, 1);
}

void os_wake_all(const volatile unsigned *word)
{
    wake(word, SEATS);
}

void os_yield(void)
{
    SwitchToThread();
}
