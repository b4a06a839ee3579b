/* Sixteen workers build orders, keep some, and swap others through shared mailboxes. */
#include "bench/collect/workloads.h"

enum { WORKERS = 16, MAILBOXES = 64, KEPT = 1000 };

typedef struct Item {
    struct Item *next;
    unsigned char *label;
    uint64_t price;
} Item;

typedef struct {
    Item *items;
    uint64_t total;
} Order;

typedef struct {
    pthread_mutex_t lock;
    Order *order;
} Mailbox;

typedef struct {
    pthread_t thread;
    Random random;
    size_t orders;
    uint64_t takings;
} Worker;

static Mailbox mailboxes[MAILBOXES];

static Order *new_order(Random *random)
{
    Order *order = GC_NEW(Order);
    for (size_t count = 1 + random_below(random, 20); count > 0; count--) {
        Item *item = GC_NEW(Item);
        item->next = order->items;
        item->price = random_below(random, 250);
        item->label = GC_MALLOC_ATOMIC(8 + item->price / 4);
        item->label[0] = (unsigned char)item->price;
        order->items = item;
        order->total += item->price;
    }
    return order;
}

static uint64_t settle(const Order *order)
{
    if (order == NULL)
        return 0;
    uint64_t total = 0;
    for (const Item *item = order->items; item != NULL; item = item->next)
        total += item->label[0];
    require(total == order->total, "an order's items add up to its total");
    return total;
}

static Order *swap(Mailbox *mailbox, Order *order)
{
    pthread_mutex_lock(&mailbox->lock);
    Order *received = mailbox->order;
    mailbox->order = order;
    pthread_mutex_unlock(&mailbox->lock);
    return received;
}

static void *work(void *argument)
{
    Worker *worker = argument;
    Random random = worker->random;
    uint64_t takings = 0;
    Order **kept = GC_MALLOC(KEPT * sizeof(Order *));
    for (size_t step = 0; step < worker->orders; step++) {
        Order *order = new_order(&random);
        if (step % 16 == 0)
            order = swap(&mailboxes[random_below(&random, MAILBOXES)], order);
        if (step % 8 == 1) {
            Order **slot = &kept[random_below(&random, KEPT)];
            takings += settle(*slot);
            *slot = order;
        } else {
            takings += settle(order);
        }
    }
    for (size_t i = 0; i < KEPT; i++)
        takings += settle(kept[i]);
    worker->takings = takings;
    return NULL;
}

/* Every order is settled exactly once, so the sum does not depend on the scheduling. */
uint64_t run_threads(double scale)
{
    for (size_t i = 0; i < MAILBOXES; i++)
        pthread_mutex_init(&mailboxes[i].lock, NULL);
    Worker workers[WORKERS];
    for (size_t i = 0; i < WORKERS; i++) {
        workers[i] = (Worker){.random = {mix(9, i)}, .orders = scaled(100000, scale)};
        require(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0,
                "a thread starts");
    }
    uint64_t takings = 0;
    for (size_t i = 0; i < WORKERS; i++) {
        pthread_join(workers[i].thread, NULL);
        takings += workers[i].takings;
    }
    for (size_t i = 0; i < MAILBOXES; i++)
        takings += settle(mailboxes[i].order);
    return takings;
}
