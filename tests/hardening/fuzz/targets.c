#include "tests/hardening/fuzz/targets.h"

#include <string.h>

static fuzz_target *chosen_target(void)
{
    static const struct {
        const char *name;
        fuzz_target *run;
    } targets[] = {
        {"settings", fuzz_settings}, {"text_file", fuzz_text_file}, {"mapping", fuzz_mapping},
        {"cgroup", fuzz_cgroup},     {"fdinfo", fuzz_fdinfo},       {"calls", fuzz_calls},
    };
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0;; i++) {
        REQUIRE(name && i < sizeof targets / sizeof *targets);
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].run;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    char *text = calloc(size + 1, 1);
    REQUIRE(text);
    chosen_target()(memcpy(text, input, size), size);
    free(text);
    return 0;
}
