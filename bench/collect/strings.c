/* Immutable strings of mixed lengths, joined and sliced in a pool of variables. */
#include "bench/collect/workloads.h"

enum { LONGEST = 2000 };

typedef struct {
    const char *text;
    size_t length;
    char first, last;
} String;

static const String *wrap(char *text, size_t length)
{
    text[length] = '\0';
    String *string = GC_NEW(String);
    *string = (String){text, length, text[0], text[length - 1]};
    return string;
}

static const String *word(Random *random)
{
    size_t length = 2 + random_below(random, 14);
    char *text = GC_MALLOC_ATOMIC(length + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = (char)('a' + random_below(random, 26));
    return wrap(text, length);
}

static const String *join(const String *head, const String *tail)
{
    char *text = GC_MALLOC_ATOMIC(head->length + tail->length + 1);
    memcpy(text, head->text, head->length);
    memcpy(text + head->length, tail->text, tail->length);
    return wrap(text, head->length + tail->length);
}

static const String *prefix(const String *string, size_t length)
{
    char *text = GC_MALLOC_ATOMIC(length + 1);
    memcpy(text, string->text, length);
    return wrap(text, length);
}

static uint64_t inspect(const String *string)
{
    require(strlen(string->text) == string->length && string->text[0] == string->first &&
                string->text[string->length - 1] == string->last,
            "a string keeps its text");
    return mix(string->length, (uint64_t)string->last);
}

uint64_t run_strings(double scale)
{
    Random random = {2};
    size_t pool_size = scaled(50000, scale);
    const String **pool = GC_MALLOC(pool_size * sizeof(String *));
    for (size_t i = 0; i < pool_size; i++)
        pool[i] = word(&random);

    uint64_t checksum = 0;
    for (size_t step = scaled(3500000, scale); step > 0; step--) {
        const String *line = pool[random_below(&random, pool_size)];
        line = join(line, word(&random));
        if (step % 4 == 0)
            line = join(line, pool[random_below(&random, pool_size)]);
        if (step % 3 == 0 || line->length > LONGEST)
            line = prefix(line, 1 + random_below(&random, line->length / 2));
        checksum = mix(checksum, inspect(line));
        pool[random_below(&random, pool_size)] = line;
    }
    return checksum;
}
