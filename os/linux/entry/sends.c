/* A program may queue work for itself by writing addresses to a pipe, socket or message queue. So a
 * small write is searched for them: afterwards, when the kernel has shown that the buffer can be
 * read, and while the buffer still keeps what it names. One that names no block costs no more. */
#include "os/linux/entry/sends.h"

#include "src/heap/object.h"
#include "src/mark/marker.h"

#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum { SMALL_WRITE = PIPE_BUF, TELLING_BYTE = POINTER_BYTES - 1, TAG_BIT = 0x80 };

struct search {
    struct sending sending;
    struct holding holding; /* its channel is looked up at the first find, unless it is given */
    bool has_found;
    struct held_access access; /* open when there is a find and a channel */
};

static bool names_block(uintptr_t address, bool is_tagged)
{
    struct object object;
    return object_find(address, &object) ? !is_tagged || address - object.start < TAGGED_REACH
                                         : !is_tagged && object_find(address + WORD_BYTES, &object);
}

static void consider(struct search *search, const char *start, const char *end)
{
    uint64_t word = 0;
    memcpy(&word, start, end - start >= WORD_BYTES ? WORD_BYTES : POINTER_BYTES);
    const uintptr_t address = word & marking_sieve().address_mask;
    if (!names_block(address, word != address))
        return;
    struct holding *holding = &search->holding;
    if (!search->has_found) {
        search->has_found = true;
        if (holding->channel == NO_CHANNEL)
            holding->channel = channel_written_by(search->sending.target);
        if (holding->channel != NO_CHANNEL)
            held_open(&search->access);
        holding->in_order = held_ticket() == search->sending.ticket;
    }
    holding->pointer = address;
    if (holding->channel != NO_CHANNEL)
        held_add(*holding);
}

static void search_for_byte(struct search *search, const char *start, const char *end, int byte)
{
    for (const char *at = start + TELLING_BYTE; (at = memchr(at, byte, (size_t)(end - at))) != NULL;
         at++)
        consider(search, at - TELLING_BYTE, end);
}

/* The highest byte of an address hardly varies across the heap. */
static void search_bytes(struct search *search, const char *start, size_t length)
{
    const size_t extent = heap_extent();
    if (length < POINTER_BYTES || start == NULL || extent == 0)
        return;
    const int last = (int)((heap.base + extent - 1) >> 8 * TELLING_BYTE);
    for (int byte = (int)(heap.base >> 8 * TELLING_BYTE); byte <= last; byte++) {
        search_for_byte(search, start, start + length, byte);
        search_for_byte(search, start, start + length, byte | TAG_BIT);
    }
}

static void search_vector(struct search *search, const struct iovec *parts, size_t written)
{
    if (written > SMALL_WRITE)
        return;
    for (; written > 0; parts++) {
        size_t length = min_size(parts->iov_len, written);
        search_bytes(search, parts->iov_base, length);
        written -= length;
    }
}

static void search_message(struct search *search, enum channel_kind kind, size_t length)
{
    search->holding.channel = channel_named(kind, (unsigned)search->sending.target);
    if (length <= SMALL_WRITE)
        search_bytes(search, (const char *)search->sending.data, length);
}

static void search_call(struct search *search, long number)
{
    const void *data = (const void *)search->sending.data;
    const size_t result = (size_t)search->sending.result;
    switch (number) {
    case SYS_write:
    case SYS_sendto:
        search_vector(search, &(struct iovec){(void *)data, result}, result);
        break;
    case SYS_writev:
        search_vector(search, data, result);
        break;
    case SYS_sendmsg:
        search_vector(search, ((const struct msghdr *)data)->msg_iov, result);
        break;
    case SYS_sendmmsg:
        for (const struct mmsghdr *each = data, *end = each + result; each < end; each++)
            search_vector(search, each->msg_hdr.msg_iov, each->msg_len);
        break;
    case SYS_mq_timedsend:
        search_message(search, CHANNEL_POSIX_QUEUE, search->sending.length);
        break;
    case SYS_msgsnd:
        search_message(search, CHANNEL_SYSTEM_V_QUEUE, sizeof(long) + search->sending.length);
        break;
    default:
        break;
    }
}

void sends_note(long number, struct sending sending)
{
    if (sending.result < 0)
        return;
    struct search search;
    search.sending = sending;
    search.holding = (struct holding){0};
    search.has_found = false;
    search_call(&search, number);
    if (search.has_found && search.holding.channel != NO_CHANNEL)
        held_close(&search.access);
}

/* Some of these return an int, and the kernel writes no more at once than an int can count. */
static long call_sending(SIX_WORDS, struct next *next, long number)
{
    const size_t ticket = held_ticket();
    long result = is_alone() ? next_call(THE_WORDS, next) : call_blocking(THE_WORDS, next);
    sends_note(number, (struct sending){(int)a, b, (size_t)c, (int)result, ticket});
    return result;
}

#define SENDS(symbol, like) WRAP(symbol, false, call_sending, SYS_##like)

SENDS(write, write);
SENDS(writev, writev);
SENDS(send, sendto);
SENDS(sendto, sendto);
SENDS(sendmsg, sendmsg);
SENDS(sendmmsg, sendmmsg);
SENDS(mq_send, mq_timedsend);
SENDS(mq_timedsend, mq_timedsend);
SENDS(msgsnd, msgsnd);
