/* Each blocking call does just what it would without the collector, while another thread collects.
 * A timeout that restarted would never end, and in cooperative mode a call that was not bracketed
 * would let no cycle finish. */
#include "tests/wrappers/wrappers.h"

#include <aio.h>
#include <fcntl.h>
#include <mqueue.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/msg.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <threads.h>

enum { MS = 20, US = MS * 1000, NS = US * 1000, CYCLES = 2, MOST_TRIES = 200, LARGE = 1 << 20 };

static const struct timespec span = {0, NS};
static const struct timeval short_span = {0, US};
static char bytes[LARGE];
static int ends[2];

static struct timespec later(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    time.tv_sec += (time.tv_nsec + NS) / 1000000000;
    time.tv_nsec = (time.tv_nsec + NS) % 1000000000;
    return time;
}

#define DEADLINE(clock) ((const struct timespec[]){later(clock)})
#define SOON DEADLINE(CLOCK_REALTIME)

/* Repeats a call until the world has stopped during it. It must last for its whole timeout. */
#define TIMES_OUT(outcome)                                                                         \
  for (int tries = 0;; tries++) {                                                                  \
    GC_word before = GC_get_gc_no();                                                               \
    double start = seconds_now();                                                                  \
    CHECK(outcome);                                                                                \
    CHECK(seconds_now() - start > MS * 0.75e-3);                                                   \
    if (GC_get_gc_no() >= before + CYCLES)                                                         \
      break;                                                                                       \
    if (tries == MOST_TRIES)                                                                       \
      FAIL("no collection during %s", #outcome);                                                   \
  }

#define FAILS_WITH(error, call) TIMES_OUT((call) == -1 && errno == (error))

static void *release_after_cycles(void *release)
{
    await_stage(1);
    collect_times(CYCLES + 1);
    reach_stage(0);
    ((void (*)(void))release)();
    return NULL;
}

/* The call ends only when `release` runs, which is after some collections. */
#define WAITS_FOR(release, outcome)                                                                \
  do {                                                                                             \
    pthread_t releaser = start_thread(release_after_cycles, (void *)(release));                    \
    reach_stage(1);                                                                                \
    CHECK(outcome);                                                                                \
    CHECK(!has_reached_stage(1));                                                                  \
    CHECK(pthread_join(releaser, NULL) == 0);                                                      \
  } while (0)

TEST(sleeps)
{
    start_collecting();
    TIMES_OUT(usleep(US) == 0);
    TIMES_OUT(nanosleep(&span, NULL) == 0);
    TIMES_OUT(clock_nanosleep(CLOCK_MONOTONIC, 0, &span, NULL) == 0);
    TIMES_OUT(thrd_sleep(&span, NULL) == 0);
    TIMES_OUT(syscall(SYS_nanosleep, &span, NULL) == 0);
    TIMES_OUT(syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &span, NULL) == 0);
    TIMES_OUT(sleep(1) == 0);
    errno = EDOM;
    CHECK(usleep(US) == 0 && errno == EDOM);
    stop_collecting();
}

TEST(readiness)
{
    int epoll = epoll_create1(0);
    struct epoll_event event;
    start_collecting();
    TIMES_OUT(poll(NULL, 0, MS) == 0);
    TIMES_OUT(ppoll(NULL, 0, &span, NULL) == 0);
    TIMES_OUT(select(0, NULL, NULL, NULL, &(struct timeval){0, US}) == 0);
    TIMES_OUT(pselect(0, NULL, NULL, NULL, &span, NULL) == 0);
    TIMES_OUT(epoll_wait(epoll, &event, 1, MS) == 0);
    TIMES_OUT(epoll_pwait(epoll, &event, 1, MS, NULL) == 0);
    TIMES_OUT(syscall(SYS_ppoll, NULL, 0L, &(struct timespec){0, NS}, NULL, 8L) == 0);
    TIMES_OUT(syscall(SYS_epoll_pwait, epoll, &event, 1, MS, NULL, 8L) == 0);
    stop_collecting();
}

static void open_impatient_sockets(void)
{
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &short_span, sizeof short_span) == 0);
    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &short_span, sizeof short_span) == 0);
}

TEST(sockets_with_timeouts)
{
    struct iovec part = {bytes, 8};
    struct mmsghdr message = {.msg_hdr = {.msg_iov = &part, .msg_iovlen = 1}};
    open_impatient_sockets();
    const int near = ends[0];
    while (send(near, bytes, LARGE, MSG_DONTWAIT) > 0)
        continue;
    start_collecting();
    FAILS_WITH(EAGAIN, read(near, bytes, 8));
    FAILS_WITH(EAGAIN, readv(near, &part, 1));
    FAILS_WITH(EAGAIN, recv(near, bytes, 8, 0));
    FAILS_WITH(EAGAIN, recvfrom(near, bytes, 8, 0, NULL, NULL));
    FAILS_WITH(EAGAIN, recvmsg(near, &message.msg_hdr, 0));
    FAILS_WITH(EAGAIN, recvmmsg(near, &message, 1, 0, NULL));
    FAILS_WITH(EAGAIN, syscall(SYS_read, near, bytes, 8L));
    FAILS_WITH(EAGAIN, write(near, bytes, 8));
    FAILS_WITH(EAGAIN, writev(near, &part, 1));
    FAILS_WITH(EAGAIN, send(near, bytes, 8, 0));
    FAILS_WITH(EAGAIN, sendto(near, bytes, 8, 0, NULL, 0));
    FAILS_WITH(EAGAIN, sendmsg(near, &message.msg_hdr, 0));
    FAILS_WITH(EAGAIN, sendmmsg(near, &message, 1, 0));
    stop_collecting();
}

static int impatient_socket(int option)
{
    int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(setsockopt(descriptor, SOL_SOCKET, option, &short_span, sizeof short_span) == 0);
    return descriptor;
}

TEST(connections)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    struct sockaddr *address = (struct sockaddr *)&name;
    socklen_t length = sizeof name;
    int listener = impatient_socket(SO_RCVTIMEO), caller = impatient_socket(SO_SNDTIMEO);
    CHECK(bind(listener, address, sizeof name.sun_family) == 0 && listen(listener, 0) == 0);
    CHECK(getsockname(listener, address, &length) == 0);
    start_collecting();
    FAILS_WITH(EAGAIN, accept(listener, NULL, NULL));
    FAILS_WITH(EAGAIN, accept4(listener, NULL, NULL, 0));
    CHECK(connect(impatient_socket(SO_SNDTIMEO), address, length) == 0); /* fills the backlog */
    FAILS_WITH(EAGAIN, connect(caller, address, length));
    stop_collecting();
}

static void drain_pipe(void)
{
    static char sink[LARGE];
    for (ssize_t total = 0; total < LARGE; total += read(ends[0], sink, sizeof sink))
        continue;
}

TEST(long_transfers)
{
    CHECK(pipe(ends) == 0);
    WAITS_FOR(drain_pipe, write(ends[1], bytes, LARGE) == LARGE);
    WAITS_FOR(drain_pipe, writev(ends[1], &(struct iovec){bytes, LARGE}, 1) == LARGE);
    WAITS_FOR(drain_pipe, syscall(SYS_write, ends[1], bytes, (long)LARGE) == LARGE);
    start_collecting();
    for (GC_word goal = GC_get_gc_no() + 10; GC_get_gc_no() < goal;)
        CHECK(getrandom(bytes, LARGE, 0) == LARGE);
    stop_collecting();
}

static pthread_t main_thread;
static volatile sig_atomic_t signals_taken;

static void count_signal(int number)
{
    (void)number;
    signals_taken++;
}

static void send_taken_signal(void)
{
    pthread_kill(main_thread, SIGUSR1);
}

static void send_blocked_signal(void)
{
    pthread_kill(main_thread, SIGUSR2);
}

TEST(signal_waits)
{
    const sigset_t set = block_signal(SIGUSR2);
    int number;
    main_thread = pthread_self();
    handle(SIGUSR1, count_signal, 0);
    WAITS_FOR(send_taken_signal, pause() == -1 && signals_taken == 1);
    WAITS_FOR(send_taken_signal, sigsuspend(&set) == -1 && signals_taken == 2);
    WAITS_FOR(send_blocked_signal, sigwaitinfo(&set, NULL) == SIGUSR2);
    WAITS_FOR(send_blocked_signal, sigwait(&set, &number) == 0 && number == SIGUSR2);
    start_collecting();
    FAILS_WITH(EAGAIN, sigtimedwait(&set, NULL, &span));
    FAILS_WITH(EAGAIN, syscall(SYS_rt_sigtimedwait, &set, NULL, &span, 8L));
    stop_collecting();
}

static int queue, semaphores;
static struct {
    long type;
    char text[1024];
} letter = {.type = 1};

static void remove_system_v_objects(void)
{
    msgctl(queue, IPC_RMID, NULL);
    semctl(semaphores, 0, IPC_RMID);
}

static void post_letter(void)
{
    CHECK(msgsnd(queue, &letter, sizeof letter.text, 0) == 0);
}

static void take_letter(void)
{
    CHECK(msgrcv(queue, bytes, sizeof letter.text, 0, 0) > 0);
}

static void raise_semaphore(void)
{
    CHECK(semop(semaphores, &(struct sembuf){.sem_op = 1}, 1) == 0);
}

TEST(system_v)
{
    struct sembuf lower = {.sem_op = -1};
    queue = msgget(IPC_PRIVATE, 0600);
    semaphores = semget(IPC_PRIVATE, 1, 0600);
    atexit(remove_system_v_objects);
    if (queue < 0 || semaphores < 0)
        skip("no System V IPC");
    WAITS_FOR(post_letter, msgrcv(queue, bytes, sizeof letter.text, 0, 0) > 0);
    while (msgsnd(queue, &letter, sizeof letter.text, IPC_NOWAIT) == 0)
        continue;
    WAITS_FOR(take_letter, msgsnd(queue, &letter, sizeof letter.text, 0) == 0);
    WAITS_FOR(raise_semaphore, semop(semaphores, &lower, 1) == 0);
    start_collecting();
    FAILS_WITH(EAGAIN, semtimedop(semaphores, &lower, 1, &span));
    stop_collecting();
}

TEST(posix_queues)
{
    mqd_t messages = open_private_queue();
    start_collecting();
    FAILS_WITH(ETIMEDOUT, mq_timedreceive(messages, bytes, LARGE, NULL, SOON));
    while (mq_timedsend(messages, bytes, 8, 0, &(struct timespec){0}) == 0)
        continue;
    FAILS_WITH(ETIMEDOUT, mq_timedsend(messages, bytes, 8, 0, SOON));
    stop_collecting();
}

static atomic_int stops;

static void count_stop(GC_EventType event)
{
    stops += event == GC_EVENT_MARK_START;
}

/* No cycle finishes while the kernel may hold requests, but the world still stops. */
TEST(kernel_aio)
{
    unsigned long context = 0;
    start_collecting();
    collect_times(1);
    if (syscall(SYS_io_setup, 1, &context) != 0)
        skip("no io_setup");
    GC_set_on_collection_event(count_stop);
    while (stops < 20)
        CHECK(syscall(SYS_io_getevents, context, 1L, 1L, bytes, &span) == 0);
    stop_collecting();
}

/* libc's worker never polls. */
TEST_WITH(posix_aio, UNLISTED)
{
    CHECK(pipe(ends) == 0);
    static struct aiocb request = {.aio_buf = bytes, .aio_nbytes = 1};
    request.aio_fildes = ends[0];
    request.aio_sigevent.sigev_notify = SIGEV_NONE;
    CHECK(aio_read(&request) == 0);
    start_collecting();
    FAILS_WITH(EAGAIN, aio_suspend((const struct aiocb *[]){&request}, 1, &span));
    stop_collecting();
}

static sem_t semaphore;
static pthread_barrier_t barrier;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t shared_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin_lock;
static mtx_t c_mutex;

static void post_semaphore(void)
{
    sem_post(&semaphore);
}

static void reach_barrier(void)
{
    pthread_barrier_wait(&barrier);
}

static void signal_condition(void)
{
    pthread_mutex_lock(&mutex);
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&mutex);
}

TEST(conditions)
{
    enum { FUTEX_WAIT_PRIVATE = 128 };
    unsigned word = 0;
    cnd_t c_condition;
    CHECK(sem_init(&semaphore, 0, 0) == 0 && pthread_barrier_init(&barrier, NULL, 2) == 0);
    CHECK(cnd_init(&c_condition) == thrd_success && mtx_init(&c_mutex, mtx_timed) == thrd_success);
    CHECK(pthread_mutex_lock(&mutex) == 0 && mtx_lock(&c_mutex) == thrd_success);
    WAITS_FOR(post_semaphore, sem_wait(&semaphore) == 0);
    WAITS_FOR(reach_barrier, pthread_barrier_wait(&barrier) != EINVAL);
    WAITS_FOR(signal_condition, pthread_cond_wait(&condition, &mutex) == 0);
    start_collecting();
    FAILS_WITH(ETIMEDOUT, sem_timedwait(&semaphore, SOON));
    FAILS_WITH(ETIMEDOUT, syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &span));
    TIMES_OUT(pthread_cond_timedwait(&condition, &mutex, SOON) == ETIMEDOUT);
    TIMES_OUT(cnd_timedwait(&c_condition, &c_mutex, SOON) == thrd_timedout);
    stop_collecting();
}

static void *hold_locks(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&shared_lock);
    pthread_spin_lock(&spin_lock);
    mtx_lock(&c_mutex);
    reach_barrier();
    sem_wait(&semaphore);
    pthread_mutex_unlock(&mutex);
    sem_wait(&semaphore);
    pthread_rwlock_unlock(&shared_lock);
    sem_wait(&semaphore);
    pthread_spin_unlock(&spin_lock);
    sem_wait(&semaphore);
    mtx_unlock(&c_mutex);
    sem_wait(&semaphore);
    return unused;
}

TEST(locks_and_joins)
{
    void *result;
    CHECK(sem_init(&semaphore, 0, 0) == 0 && pthread_barrier_init(&barrier, NULL, 2) == 0);
    CHECK(pthread_spin_init(&spin_lock, 0) == 0 && mtx_init(&c_mutex, mtx_timed) == thrd_success);
    pthread_t holder = start_thread(hold_locks, bytes);
    reach_barrier();
    start_collecting();
    TIMES_OUT(pthread_mutex_timedlock(&mutex, SOON) == ETIMEDOUT);
    TIMES_OUT(pthread_rwlock_timedrdlock(&shared_lock, SOON) == ETIMEDOUT);
    TIMES_OUT(pthread_rwlock_timedwrlock(&shared_lock, SOON) == ETIMEDOUT);
    TIMES_OUT(mtx_timedlock(&c_mutex, SOON) == thrd_timedout);
    TIMES_OUT(pthread_timedjoin_np(holder, NULL, SOON) == ETIMEDOUT);
    stop_collecting();
    WAITS_FOR(post_semaphore, pthread_mutex_lock(&mutex) == 0);
    WAITS_FOR(post_semaphore, pthread_rwlock_rdlock(&shared_lock) == 0);
    WAITS_FOR(post_semaphore, pthread_spin_lock(&spin_lock) == 0);
    WAITS_FOR(post_semaphore, mtx_lock(&c_mutex) == thrd_success);
    WAITS_FOR(post_semaphore, pthread_join(holder, &result) == 0 && result == bytes);
}

static void write_line(void)
{
    CHECK(write(ends[1], "1234567\n", 8) == 8);
}

static pid_t start_child_that_reads(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(read(ends[0], bytes, 8) != 8);
    return child;
}

static int locked_file;

static void unlock_file(void)
{
    CHECK(flock(locked_file, LOCK_UN) == 0);
    CHECK(fcntl(locked_file, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK}) == 0);
}

TEST(children_and_file_locks)
{
    int status;
    CHECK(pipe(ends) == 0);
    pid_t child = start_child_that_reads();
    WAITS_FOR(write_line, waitpid(child, &status, 0) == child && status == 0);
    child = start_child_that_reads();
    WAITS_FOR(write_line, wait(&status) == child && status == 0);
    child = start_child_that_reads();
    WAITS_FOR(write_line, waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED) == 0);

    char path[] = "/tmp/gleaner-lock-XXXXXX";
    struct flock whole = {.l_type = F_WRLCK};
    locked_file = mkstemp(path);
    int other = open(path, O_RDWR);
    CHECK(unlink(path) == 0 && flock(locked_file, LOCK_EX) == 0);
    WAITS_FOR(unlock_file, flock(other, LOCK_EX) == 0);
    CHECK(fcntl(locked_file, F_OFD_SETLK, &whole) == 0);
    WAITS_FOR(unlock_file, fcntl(other, F_OFD_SETLKW, &whole) == 0);
}

TEST(streams)
{
    char *line = NULL;
    size_t capacity = 0;
    int number;
    CHECK(pipe(ends) == 0);
    FILE *stream = fdopen(ends[0], "r");
    WAITS_FOR(write_line, getline(&line, &capacity, stream) == 8 && line[6] == '7');
    WAITS_FOR(write_line, fgets(bytes, 100, stream) && strcmp(bytes, line) == 0);
    WAITS_FOR(write_line, fread(bytes, 1, 8, stream) == 8);
    WAITS_FOR(write_line, getc_unlocked(stream) == '1' && fgets(bytes, 100, stream));
    WAITS_FOR(write_line, fscanf(stream, "%d", &number) == 1 && getc(stream) == '\n');
    CHECK(number == 1234567);

    open_impatient_sockets();
    stream = fdopen(ends[0], "r");
    start_collecting();
    FAILS_WITH(EAGAIN, getc(stream));
    stop_collecting();
}

/* What _FORTIFY_SOURCE turns the calls into. */
int __poll_chk(struct pollfd *, nfds_t, int, size_t);
int __ppoll_chk(struct pollfd *, nfds_t, const struct timespec *, const sigset_t *, size_t);
ssize_t __read_chk(int, void *, size_t, size_t);
ssize_t __recv_chk(int, void *, size_t, size_t, int);
ssize_t __recvfrom_chk(int, void *, size_t, size_t, int, __SOCKADDR_ARG, socklen_t *);

TEST(glibc_variants)
{
    struct sockaddr sender;
    socklen_t length = sizeof sender;
    open_impatient_sockets();
    CHECK(sem_init(&semaphore, 0, 0) == 0 && pthread_mutex_lock(&mutex) == 0);
    start_collecting();
    TIMES_OUT(__poll_chk(NULL, 0, MS, 0) == 0);
    TIMES_OUT(__ppoll_chk(NULL, 0, &span, NULL, 0) == 0);
    FAILS_WITH(EAGAIN, __read_chk(ends[0], bytes, 8, 8));
    FAILS_WITH(EAGAIN, __recv_chk(ends[0], bytes, 8, 8, 0));
    FAILS_WITH(EAGAIN, __recvfrom_chk(ends[0], bytes, 8, 8, 0, &sender, &length));
    FAILS_WITH(EAGAIN, preadv64v2(ends[0], &(struct iovec){bytes, 8}, 1, -1, 0));
    FAILS_WITH(ETIMEDOUT, sem_clockwait(&semaphore, CLOCK_MONOTONIC, DEADLINE(CLOCK_MONOTONIC)));
    TIMES_OUT(pthread_cond_clockwait(&condition, &mutex, CLOCK_REALTIME, SOON) == ETIMEDOUT);
    write_line();
    CHECK(__recvfrom_chk(ends[0], bytes, 8, 8, 0, &sender, &length) == 8 && length < sizeof sender);
    stop_collecting();
}
