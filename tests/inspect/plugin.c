/* Built with two values of FRAME_BYTES, for the same code addresses with different frames. */
#ifndef FRAME_BYTES
#  define FRAME_BYTES 256
#endif

void call_back(void (*callback)(void));

void call_back(void (*callback)(void))
{
    char area[FRAME_BYTES];
    for (unsigned i = 0; i < sizeof area; i++)
        ((volatile char *)area)[i] = 0x55;
    callback();
    __asm__ volatile("" : : "r"(area) : "memory");
}
