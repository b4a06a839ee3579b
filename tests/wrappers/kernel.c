/* A block lives while the kernel has the only pointer to it, and not for long after. */
#include "tests/wrappers/wrappers.h"

#include <aio.h>
#include <netinet/in.h>
#include <semaphore.h>
#include <sys/msg.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum { READER, WRITER };

static int ends[2];

static NOINLINE void give_one(void (*give)(void *), struct watch *watch)
{
    give(watch_allocate(watch));
}

/* Hands a batch to the kernel, and checks that it stays for longer than any grace. */
static struct watch *hand_over(void (*give)(void *), int count)
{
    struct watch *watch = watch_new();
    for (int i = 0; i < count; i++)
        give_one(give, watch);
    scrub_stack();
    collect_times(3);
    CHECK_KEPT(watch);
    return watch;
}

static void check_let_go(const struct watch *watch)
{
    collect_times(2);
    CHECK_RECLAIMED(watch);
}

static void by_write(void *block)
{
    CHECK(write(ends[WRITER], &block, sizeof block) == sizeof block);
}

static void by_syscall(void *block)
{
    CHECK(syscall(SYS_write, ends[WRITER], &block, sizeof block) == sizeof block);
}

static void by_send(void *block)
{
    CHECK(send(ends[WRITER], &block, sizeof block, 0) == sizeof block);
}

static void packed_in_writev(void *block)
{
    char packed[9] = "abc";
    memcpy(packed + 3, &block, 6);
    CHECK(writev(ends[WRITER], (struct iovec[]){{"x", 1}, {packed, sizeof packed}}, 2) == 10);
}

static void tagged_in_sendmsg(void *block)
{
    uintptr_t tagged = (uintptr_t)block | UINT64_C(0xfffb8) << 44;
    struct iovec part = {&tagged, sizeof tagged};
    CHECK(sendmsg(ends[WRITER], &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, 0) > 0);
}

static NOINLINE void drain(void)
{
    char sink[4096];
    CHECK(fcntl(ends[READER], F_SETFL, O_NONBLOCK) == 0);
    while (read(ends[READER], sink, sizeof sink) > 0)
        continue;
    explicit_bzero(sink, sizeof sink);
}

static void check_until_drained(void (*give)(void *))
{
    struct watch *watch = hand_over(give, BATCH);
    drain();
    check_let_go(watch);
}

/* Closing the writer's end leaves what was written. */
static void check_until_closed(void (*give)(void *))
{
    struct watch *watch = hand_over(give, BATCH);
    close(ends[WRITER]);
    collect_times(3);
    CHECK_KEPT(watch);
    close(ends[READER]);
    check_let_go(watch);
}

TEST(pipes)
{
    CHECK(pipe(ends) == 0);
    check_until_drained(by_write);
    check_until_drained(by_syscall);
    check_until_drained(packed_in_writev);
    check_until_closed(by_write);
}

TEST(local_sockets)
{
    for (int type = SOCK_STREAM; type <= SOCK_DGRAM; type++) {
        CHECK(socketpair(AF_UNIX, type, 0, ends) == 0);
        check_until_drained(tagged_in_sendmsg);
        check_until_closed(by_send);
    }
}

static void connect_on_loopback(int type)
{
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *address = (struct sockaddr *)&name;
    socklen_t length = sizeof name;
    int server = socket(AF_INET, type, 0);
    if (bind(server, address, length) != 0)
        skip("no loopback");
    CHECK(getsockname(server, address, &length) == 0);
    CHECK(type == SOCK_DGRAM || listen(server, 1) == 0);
    ends[WRITER] = socket(AF_INET, type, 0);
    CHECK(connect(ends[WRITER], address, length) == 0);
    ends[READER] = type == SOCK_DGRAM ? server : accept(server, NULL, NULL);
}

TEST(loopback_sockets)
{
    for (int type = SOCK_STREAM; type <= SOCK_DGRAM; type++) {
        connect_on_loopback(type);
        check_until_closed(by_send);
    }
}

static NOINLINE void pass_through(void *block)
{
    void *volatile received;
    by_write(block);
    CHECK(read(ends[READER], (void *)&received, sizeof received) == sizeof received);
    received = NULL;
}

TEST(a_pipe_that_is_never_empty_keeps_only_its_contents)
{
    CHECK(pipe(ends) == 0);
    by_write(NULL);
    struct watch *passed = watch_new();
    for (int i = 0; i < BATCH; i++)
        give_one(pass_through, passed);
    struct watch *waiting = hand_over(by_write, 10);
    check_let_go(passed);
    CHECK_KEPT(waiting);
}

static long peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

TEST(the_record_stays_small_without_collections)
{
    CHECK(pipe(ends) == 0);
    void *block = malloc(1);
    by_write(block);
    collect();
    GC_word cycles = GC_get_gc_no();
    long before = peak_kilobytes();
    for (int i = 0; i < 150000; i++)
        pass_through(block);
    CHECK(GC_get_gc_no() == cycles);
    CHECK_THAT(peak_kilobytes() - before, <, 1500);
}

TEST(a_file_keeps_nothing_and_a_bad_buffer_is_refused)
{
    ends[WRITER] = open("/dev/null", O_WRONLY);
    struct watch *watch = watch_new();
    for (int i = 0; i < BATCH; i++)
        give_one(by_write, watch);
    CHECK_RECLAIMED(watch);
    CHECK(write(ends[WRITER], opaque_pointer(NULL), 64) == 64);
    CHECK(pipe(ends) == 0);
    CHECK(write(ends[WRITER], opaque_pointer((void *)8), 64) == -1 && errno == EFAULT);
}

enum { JOBS = 3000, JOB_BYTES = 48 };

static void *produce_jobs(void *unused)
{
    for (int i = 0; i < JOBS; i++) {
        by_write(memset(GC_MALLOC(JOB_BYTES), 7, JOB_BYTES));
        memset(GC_MALLOC(JOB_BYTES), 9, JOB_BYTES);
        if (i % 100 == 0)
            collect_times(1);
    }
    return unused;
}

TEST(jobs_cross_a_pipe_during_collections)
{
    CHECK(pipe(ends) == 0);
    start_collecting();
    pthread_t producers[] = {start_thread(produce_jobs, NULL), start_thread(produce_jobs, NULL)};
    for (size_t i = 0; i < LENGTH(producers) * JOBS; i++) {
        void *job;
        CHECK(read(ends[READER], &job, sizeof job) == sizeof job && is_filled(job, 7, JOB_BYTES));
        if (i % 200 == 0)
            collect_times(3);
    }
    for (size_t i = 0; i < LENGTH(producers); i++)
        join_thread(producers[i]);
    stop_collecting();
}

static int queue;

static void by_msgsnd(void *block)
{
    CHECK(msgsnd(queue, (uintptr_t[]){1, (uintptr_t)block}, sizeof block, 0) == 0);
}

TEST(system_v_queues)
{
    if ((queue = msgget(IPC_PRIVATE, 0600)) < 0)
        skip("no System V IPC");
    struct watch *watch = hand_over(by_msgsnd, BATCH);
    CHECK(msgctl(queue, IPC_RMID, NULL) == 0);
    check_let_go(watch);
}

static void by_mq_send(void *block)
{
    CHECK(mq_send(queue, (const char *)&block, sizeof block, 0) == 0);
}

TEST(posix_queues)
{
    queue = open_private_queue();
    hand_over(by_mq_send, 5);
}

static void discard_signals(void)
{
    signal(SIGRTMIN, SIG_IGN);
    signal(SIGRTMIN, SIG_DFL);
}

static void by_sigqueue(void *block)
{
    CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_ptr = block}) == 0);
}

TEST(queued_signals)
{
    block_signal(SIGRTMIN);
    struct watch *watch = hand_over(by_sigqueue, BATCH);
    discard_signals();
    check_let_go(watch);
}

static struct sigevent event_with(void *block)
{
    return (struct sigevent){
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN, .sigev_value.sival_ptr = block};
}

static timer_t timers[BATCH];

static void by_timer(void *block)
{
    static size_t count;
    struct sigevent event = event_with(block);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timers[count++]) == 0);
}

TEST(timers)
{
    struct watch *watch = hand_over(by_timer, BATCH);
    for (int i = 0; i < BATCH; i++)
        CHECK(timer_delete(timers[i]) == 0);
    check_let_go(watch);
}

static void by_aio(void *block)
{
    static struct aiocb request;
    request = (struct aiocb){.aio_fildes = ends[WRITER], .aio_buf = "x", .aio_nbytes = 1};
    request.aio_sigevent = event_with(block);
    CHECK(aio_write(&request) == 0);
    while (aio_error(&request) == EINPROGRESS)
        usleep(100);
    CHECK(aio_return(&request) == 1);
    explicit_bzero(&request, sizeof request);
}

/* These two start threads of libc's, which cannot be stopped cooperatively. */
TEST_WITH(aio_signals, UNLISTED)
{
    CHECK(pipe(ends) == 0);
    block_signal(SIGRTMIN);
    struct watch *watch = hand_over(by_aio, BATCH);
    discard_signals();
    check_let_go(watch);
}

enum { NOTICE_STACK = 3 << 20 };

static sem_t noticed;
static void *volatile noticed_value;

static void on_notice(union sigval value)
{
    pthread_attr_t attributes;
    size_t stack_bytes;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    pthread_attr_getstacksize(&attributes, &stack_bytes);
    CHECK(stack_bytes / MIB == NOTICE_STACK / MIB);
    noticed_value = value.sival_ptr;
    sem_post(&noticed);
}

static void by_mq_notify(void *block)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, NOTICE_STACK);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = block};
    event.sigev_notify_function = on_notice;
    event.sigev_notify_attributes = &attributes;
    CHECK(mq_notify(queue, &event) == 0);
    pthread_attr_destroy(&attributes);
}

TEST_WITH(queue_notices, UNLISTED)
{
    queue = open_private_queue();
    sem_init(&noticed, 0, 0);
    struct watch *watch = hand_over(by_mq_notify, 1);
    CHECK(mq_send(queue, "x", 1, 0) == 0 && sem_wait(&noticed) == 0);
    CHECK(GC_base(noticed_value) == noticed_value && noticed_value != NULL);
    CHECK_KEPT(watch);
}
