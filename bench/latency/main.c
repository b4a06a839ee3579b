/*
 * latency LIVE_MB: times every request of a loop that runs beside that much live data.
 *
 * A request reads one session and builds a reply, and every second one replaces its session.
 * By the end as many sessions have died as are live, so collecting young objects is not enough.
 * The clock is the program's own, and so sees pauses, assists and page faults alike.
 */
#include "bench/common/collector.h"
#include "bench/common/histogram.h"

enum { NODE_BYTES = 48, SESSION_NODES = 21, REPLY_NODES = 60, REQUESTS_PER_SESSION = 2 };

/* With the padding byte of a conservative collector this takes NODE_BYTES. */
typedef struct Node {
    const struct Node *left, *right;
    uint64_t owner, payload[2];
} Node;

static const Node *build(size_t size, uint64_t owner)
{
    if (size == 0)
        return NULL;
    Node *node = GC_NEW(Node);
    node->owner = owner;
    node->left = build(size / 2, owner);
    node->right = build(size - 1 - size / 2, owner);
    return node;
}

static size_t count_owned(const Node *node, uint64_t owner)
{
    if (node == NULL || node->owner != owner)
        return 0;
    return 1 + count_owned(node->left, owner) + count_owned(node->right, owner);
}

static void serve(const Node **sessions, size_t id, bool replace)
{
    require(count_owned(sessions[id], id) == SESSION_NODES, "a session is intact");
    require(count_owned(build(REPLY_NODES, id), id) == REPLY_NODES, "a reply is intact");
    if (replace)
        sessions[id] = build(SESSION_NODES, id);
}

/* The figure at_least_N is how many requests took N nanoseconds or more. */
static void print_tail(const Histogram *requests)
{
    uint64_t remaining = requests->count;
    for (size_t bucket = 0; remaining > 0; bucket++) {
        if (requests->buckets[bucket] == 0)
            continue;
        char figure[64];
        (void)snprintf(figure, sizeof figure, "at_least_%" PRIu64, bucket_floor_ns(bucket));
        print_figure(figure, (double)remaining);
        remaining -= requests->buckets[bucket];
    }
}

int main(int argc, char **argv)
{
    require(argc == 2, "the argument is LIVE_MB");
    size_t session_count = scaled(1000000 / (SESSION_NODES * NODE_BYTES), parse_positive(argv[1]));
    start_collector();
    const Node **sessions = GC_MALLOC(session_count * sizeof(Node *));
    for (size_t id = 0; id < session_count; id++)
        sessions[id] = build(SESSION_NODES, id);

    static Histogram requests;
    Random random = {1};
    GC_word collections_before = GC_get_gc_no();
    uint64_t began_ns = now_ns();
    uint64_t previous_ns = began_ns;
    for (size_t request = 0; request < REQUESTS_PER_SESSION * session_count; request++) {
        serve(sessions, random_below(&random, session_count), request % REQUESTS_PER_SESSION == 0);
        uint64_t finished_ns = now_ns();
        histogram_add(&requests, finished_ns - previous_ns);
        previous_ns = finished_ns;
    }
    require(GC_get_gc_no() > collections_before, "the collector ran during the requests");

    print_figure("collections", (double)(GC_get_gc_no() - collections_before));
    print_figure("requests_per_ms",
                 (double)requests.count * 1e6 / (double)(previous_ns - began_ns));
    print_histogram("request", &requests);
    print_tail(&requests);
    return 0;
}
