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

static inline struct range image_range(const struct image *image)
{
    return range_at(image->base, image->headers->OptionalHeader.SizeOfImage);
}

/* What describes its .tls section, or NULL. */
const IMAGE_TLS_DIRECTORY *image_locals(const struct image *image);

/* Visits what can be read of its writable sections. */
void image_each_data(const struct image *image, bool initialized_only, range_visitor *visit,
                     void *context);

#endif
