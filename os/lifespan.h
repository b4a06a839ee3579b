/* The very start and end of the process. */
#ifndef OS_LIFESPAN_H
#define OS_LIFESPAN_H

/* Lets os_environment work before libc has started. */
void os_find_environment(void);

/* If the calling thread ends the process by exit or by returning from main, `callback` runs before
 * the program's exit handlers, which often close standard error. It may call malloc. */
void os_before_exit(void (*callback)(void));

#endif
