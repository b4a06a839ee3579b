/* The program and its DLLs, from the loader's list. An image is mapped for as long as it is listed.
 * The list is read without the loader's lock, so the world must be stopped. */
#ifndef OS_WINDOWS_IMAGES_H
#define OS_WINDOWS_IMAGES_H

#include "os/windows/system.h"

struct image {
    uintptr_t base;
    const IMAGE_NT_HEADERS *headers;
    const UNICODE_STRING *path;
};

/* The program comes first. False if a thread was stopped as it changed the list. */
bool images_each(void (*visit)(const struct image *image, void *context), void *context);

#endif
