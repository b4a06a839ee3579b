/* The ELF file that a loaded module came from, mapped for reading. */
#ifndef OS_LINUX_IMAGE_H
#define OS_LINUX_IMAGE_H

#include "os/range.h"

enum { IMAGE_PATH_BYTES = 1024 };

struct image {
    char path[IMAGE_PATH_BYTES];
    char alias[32];      /* another path to the file, or empty */
    struct range extent; /* of the module, in this process */
    uintptr_t bias;      /* what the loader added to the addresses in the file */
    struct range file;
};

/* The path by which any process can open the file. */
static inline const char *image_source(const struct image *image)
{
    return image->alias[0] != '\0' ? image->alias : image->path;
}

/* False if no module holds `address`, or if its file has gone. Then `path` is the name of the
 * mapping, if it has one, and `bias` is where that starts. */
bool image_open(uintptr_t address, struct image *image);
void image_close(const struct image *image);

/* The function or variable that holds `address`, and where it starts; or NULL. */
const char *image_symbol(const struct image *image, uintptr_t address, uintptr_t *start);

#endif
