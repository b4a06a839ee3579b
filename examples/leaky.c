/* A program with a leak, which knows nothing of the collector. It caches replies, and forgets to
 * free the one that it evicts, so it loses a gigabyte.
 *
 *     cc leaky.c -o leaky && gcrun ./leaky
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REQUESTS = 4000000, CACHE_SLOTS = 4096 };

static char *cache[CACHE_SLOTS];

static char *make_reply(size_t length)
{
    char *reply = malloc(length + 1);
    if (reply == NULL) {
        perror("leaky");
        exit(EXIT_FAILURE);
    }
    memset(reply, '.', length);
    reply[length] = '\0';
    return reply;
}

int main(void)
{
    size_t served = 0;
    for (size_t request = 0; request < REQUESTS; request++) {
        size_t length = 20 + request % 499;
        cache[request % CACHE_SLOTS] = make_reply(length); /* The leak. */
        served += length;
    }

    size_t cached = 0;
    for (size_t slot = 0; slot < CACHE_SLOTS; slot++)
        cached += strlen(cache[slot]);
    printf("%zu MiB served, %zu bytes still cached\n", served >> 20, cached);
    return EXIT_SUCCESS;
}
