/* The end of the process. */
#ifndef OS_EXIT_H
#define OS_EXIT_H

/* If the calling thread ends the process by exit or by returning from main, `callback` runs before
 * the program's exit handlers, which often close standard error. It may call malloc. */
void os_before_exit(void (*callback)(void));

#endif
