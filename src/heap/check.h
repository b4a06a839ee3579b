/* GC_VERIFY's check of the heap's structures against one another. */
#ifndef SRC_HEAP_CHECK_H
#define SRC_HEAP_CHECK_H

/* NULL, or what is wrong. Hold the heap lock, with the sweep finished and no trace under way. */
const char *heap_check(void);

#endif
