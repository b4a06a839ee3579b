/* Stopping another thread wherever it is. */
#ifndef OS_SUSPEND_H
#define OS_SUSPEND_H

#include "os/thread.h"

/* Where an interrupted thread keeps its pointers. */
struct os_interruption {
    struct os_thread thread;
    struct range registers;  /* memory that holds all of them, vector registers too */
    uintptr_t stack_pointer; /* lowered to take in the red zone */
};

/* Both may run in a signal handler of the interrupted thread. */
struct os_suspend_callbacks {
    /* Says whether the thread is to stay stopped. `token` is os_suspend's, or NULL for the record
     * of the calling thread. A request can arrive late, when nobody wants it any more. */
    bool (*interrupted)(void *token, const struct os_interruption *interruption);
    /* Returns when the thread may go on. Systems that hold a thread from outside never call it. */
    void (*hold)(void *token);
};

/* Called before each round of os_suspend, because programs replace handlers. */
void os_suspend_prepare(const struct os_suspend_callbacks *callbacks);

/* Asks for an interruption, and need not wait for it. False if the request could not be made. */
bool os_suspend(const struct os_thread *thread, void *token);

/* Undoes an interruption that `interrupted` accepted. */
void os_resume(const struct os_thread *thread);

/* Lets the calling thread be interrupted, whatever it inherited. */
void os_suspend_allow(void);

/* Returns once every request already made of the calling thread has arrived. */
void os_suspend_flush(void);

/* The signal that stops threads, or -1 on a system without any. */
int os_suspend_signal(void);
bool os_suspend_choose_signal(int number);

enum os_thread_condition {
    OS_THREAD_GONE,     /* it will never run the program's code again */
    OS_THREAD_DEAF,     /* it is asleep, and keeping the request out */
    OS_THREAD_RUNNABLE, /* it only needs time */
    OS_THREAD_LOCKED,   /* it is asleep on a lock, or on something built like one */
    OS_THREAD_WAITING,  /* it may answer in time */
};

/* Why a thread has not answered. */
enum os_thread_condition os_thread_condition(uint32_t id);

/* Nanoseconds for which a thread has run. When the system will not say, the time of os_now. */
uint64_t os_thread_running_time(uint32_t id);

/* A few words for a person, such as "in system call 7". */
void os_thread_describe(uint32_t id, char *text, size_t capacity);

/* A code address as a module and an offset. It takes no lock that a stopped thread may hold. */
void os_code_describe(uintptr_t address, char *text, size_t capacity);

#endif
