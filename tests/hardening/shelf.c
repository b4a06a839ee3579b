/* A library that only offers places to keep pointers in. */
void *shared_shelves[64];
_Thread_local void *own_shelf[4];
