/* What is fuzzed. A target takes any bytes, and aborts if it sees a wrong answer. */
#ifndef TESTS_HARDENING_FUZZ_TARGETS_H
#define TESTS_HARDENING_FUZZ_TARGETS_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                         \
  ((condition)                                                                                     \
       ? (void)0                                                                                   \
       : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), abort()))

/* A zero follows the `size` bytes. */
typedef void fuzz_target(const char *input, size_t size);

fuzz_target fuzz_settings, fuzz_text_file, fuzz_mapping, fuzz_cgroup, fuzz_fdinfo, fuzz_calls;

/* Runs the target that FUZZ_TARGET names. */
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

#endif
