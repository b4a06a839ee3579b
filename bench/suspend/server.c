/* A loopback server with a thread for each connection. At any moment nearly all are blocked. */
#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench/suspend/suspend.h"

static int *client_ends;
static size_t connection_count;

/* One byte on an idle connection never waits for room. */
static void send_byte(int connection, unsigned char byte)
{
    require(send(connection, &byte, 1, MSG_DONTWAIT) == 1, "a byte can be sent");
}

static uint64_t serve(int connection)
{
    uint64_t requests = 0;
    for (unsigned char length = 0; receive_byte(connection, &length); requests++)
        send_byte(connection, (unsigned char)sum_new_list(length));
    return requests;
}

/* The workers count the requests, and finish when their connections close. */
static uint64_t call_in_turn(int unused)
{
    (void)unused;
    for (size_t request = 0; !time_is_up(); request++) {
        int connection = client_ends[request % connection_count];
        unsigned char length = (unsigned char)request;
        unsigned char reply = 0;
        send_byte(connection, length);
        require(receive_byte(connection, &reply), "a worker replies");
        require(reply == (unsigned char)(length * (length + 1) / 2), "a reply is right");
    }
    for (size_t i = 0; i < connection_count; i++)
        close(client_ends[i]);
    return 0;
}

static void allow_many_descriptors(void)
{
    struct rlimit limit;
    require(getrlimit(RLIMIT_NOFILE, &limit) == 0, "the limit on descriptors can be read");
    limit.rlim_cur = limit.rlim_max;
    require(setrlimit(RLIMIT_NOFILE, &limit) == 0, "the limit on descriptors can be raised");
}

void hire_servers(size_t count)
{
    allow_many_descriptors();
    struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *address = (struct sockaddr *)&loopback;
    socklen_t size = sizeof loopback;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    require(bind(listener, address, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
                getsockname(listener, address, &size) == 0,
            "the server can listen on a free loopback port");

    connection_count = count;
    client_ends = GC_MALLOC_ATOMIC(count * sizeof(int));
    for (size_t i = 0; i < count; i++) {
        client_ends[i] = socket(AF_INET, SOCK_STREAM, 0);
        require(connect(client_ends[i], address, size) == 0, "the client can connect");
        int connection = accept(listener, NULL, NULL);
        require(connection >= 0, "the server can accept");
        hire(serve, connection);
    }
    close(listener);
    hire(call_in_turn, -1);
}
