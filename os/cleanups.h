/* For a file that uses the cleanup attribute, whose code calls the unwinder. The library must need
 * only libc, so those references are weak: a program that can throw has loaded the unwinder. */
#ifndef OS_CLEANUPS_H
#define OS_CLEANUPS_H

#ifdef __ELF__
__asm__(".weak __gcc_personality_v0\n"
        ".weak _Unwind_Resume\n");
#endif

#endif
