/* Stands in for libFuzzer: gives the target each input of its corpus, and then seeded variations.
 */
#include "tests/support/test.h"

#include "tests/hardening/fuzz/targets.h"

#include <glob.h>

enum { LONGEST_INPUT = 1 << 14, CHANGES_BEFORE_RETURN = 8 };

static void replay(const char *path, size_t variations)
{
    static uint8_t original[LONGEST_INPUT], input[LONGEST_INPUT];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    size_t size = fread(original, 1, sizeof original, file);
    CHECK(size > 0 && feof(file) && fclose(file) == 0);
    puts(path);
    fflush(stdout);
    LLVMFuzzerTestOneInput(original, size);
    uint64_t random = size;
    for (size_t done = 0; done < variations; done++) {
        if (done % CHANGES_BEFORE_RETURN == 0)
            memcpy(input, original, size);
        input[random_below(&random, size)] = (uint8_t)random_below(&random, 256);
        LLVMFuzzerTestOneInput(input, size);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2 || !getenv("SOURCE") || !getenv("FUZZ_TARGET"))
        FAIL("usage: SOURCE=TREE FUZZ_TARGET=NAME replay VARIATIONS");
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/tests/hardening/fuzz/corpus/%s/*", getenv("SOURCE"),
             getenv("FUZZ_TARGET"));
    glob_t corpus;
    CHECK(glob(pattern, 0, NULL, &corpus) == 0);
    for (size_t i = 0; i < corpus.gl_pathc; i++)
        replay(corpus.gl_pathv[i], strtoull(argv[1], NULL, 10));
    globfree(&corpus);
    puts("ok");
    return EXIT_SUCCESS;
}
