/* The calls that only wait, and the table of them. Each is bracketed and nothing more. */
#include "os/linux/entry/bracket.h"

#include <errno.h>
#include <pthread.h>
#include <threads.h>

#define BLOCKS(symbol) WRAP(symbol, is_alone(), call_blocking)

/* Time */
BLOCKS(sleep);
BLOCKS(usleep);
BLOCKS(nanosleep);
BLOCKS(clock_nanosleep);
BLOCKS(thrd_sleep);

/* Readiness */
BLOCKS(poll);
BLOCKS(ppoll);
BLOCKS(select);
BLOCKS(pselect);
BLOCKS(epoll_wait);
BLOCKS(epoll_pwait);

/* Input. The output that may carry pointers is in sends.c. */
BLOCKS(read);
BLOCKS(readv);
BLOCKS(pread);
BLOCKS(preadv);
BLOCKS(recv);
BLOCKS(recvfrom);
BLOCKS(recvmsg);
BLOCKS(recvmmsg);
BLOCKS(eventfd_read);
BLOCKS(getrandom);
BLOCKS(msgrcv);
BLOCKS(mq_receive);
BLOCKS(mq_timedreceive);

/* Connections and files */
BLOCKS(accept);
BLOCKS(accept4);
BLOCKS(connect);
BLOCKS(pwrite);
BLOCKS(pwritev);
BLOCKS(sendfile);
BLOCKS(splice);
BLOCKS(tee);
BLOCKS(copy_file_range);
BLOCKS(fsync);
BLOCKS(fdatasync);
BLOCKS(msync);
BLOCKS(flock);
BLOCKS(lockf);
BLOCKS(tcdrain);

/* Signals and children */
BLOCKS(pause);
BLOCKS(sigsuspend);
BLOCKS(sigwait);
BLOCKS(sigwaitinfo);
BLOCKS(sigtimedwait);
BLOCKS(wait);
BLOCKS(wait3);
BLOCKS(wait4);
BLOCKS(waitid);
BLOCKS(waitpid);

/* Other threads */
BLOCKS(semop);
BLOCKS(semtimedop);
BLOCKS(sem_wait);
BLOCKS(sem_timedwait);
BLOCKS(pthread_barrier_wait);
BLOCKS(pthread_cond_wait);
BLOCKS(pthread_cond_timedwait);
BLOCKS(cnd_wait);
BLOCKS(cnd_timedwait);

/* Most calls of a lock find it free, and those need no region. */
static long call_unless_free(SIX_WORDS, struct next *next, any_function *try_lock, int busy)
{
    int result = ((int (*)(long))try_lock)(a);
    return result != busy ? result : call_blocking(THE_WORDS, next);
}

#define LOCKS(symbol, try_lock, busy)                                                              \
  WRAP(symbol, signal_will_do(), call_unless_free, (any_function *)try_lock, busy)

LOCKS(pthread_mutex_lock, pthread_mutex_trylock, EBUSY);
LOCKS(pthread_mutex_timedlock, pthread_mutex_trylock, EBUSY);
LOCKS(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, EBUSY);
LOCKS(pthread_rwlock_timedrdlock, pthread_rwlock_tryrdlock, EBUSY);
LOCKS(pthread_rwlock_wrlock, pthread_rwlock_trywrlock, EBUSY);
LOCKS(pthread_rwlock_timedwrlock, pthread_rwlock_trywrlock, EBUSY);
LOCKS(pthread_spin_lock, pthread_spin_trylock, EBUSY);
LOCKS(mtx_lock, mtx_trylock, thrd_busy);
LOCKS(mtx_timedlock, mtx_trylock, thrd_busy);

#ifdef __GLIBC__

BLOCKS(__poll_chk);
BLOCKS(__ppoll_chk);
BLOCKS(__read_chk);
BLOCKS(__pread_chk);
BLOCKS(__pread64_chk);
BLOCKS(__recv_chk);
BLOCKS(epoll_pwait2);
BLOCKS(pread64);
BLOCKS(preadv64);
BLOCKS(preadv2);
BLOCKS(preadv64v2);
BLOCKS(pwrite64);
BLOCKS(pwritev64);
BLOCKS(pwritev2);
BLOCKS(pwritev64v2);
BLOCKS(sendfile64);
BLOCKS(lockf64);
BLOCKS(__xpg_sigpause);
BLOCKS(sem_clockwait);
BLOCKS(pthread_cond_clockwait);
LOCKS(pthread_mutex_clocklock, pthread_mutex_trylock, EBUSY);
LOCKS(pthread_rwlock_clockrdlock, pthread_rwlock_tryrdlock, EBUSY);
LOCKS(pthread_rwlock_clockwrlock, pthread_rwlock_trywrlock, EBUSY);

DEFINE_NEXT(__recvfrom_chk);
WRAPPER(long, __recvfrom_chk, SIX_WORDS, long seventh)
{
    __auto_type original = NEXT(__recvfrom_chk);
    BLOCKING_FROM_HERE;
    return original(THE_WORDS, seventh);
}

#endif
