# shellcheck shell=bash
# Shared by the servers' scripts. No client starts until the server's own log says that it has the
# port, so that a client never talks to anything else.

# start_server READY_TEXT COMMAND...
start_server() {
    : >server.log
    "${@:2}" >>server.log 2>&1 &
    server=$!
    trap 'kill "$server" 2>/dev/null; tail -n 8 server.log >&2' EXIT
    until grep -q "$1" server.log; do
        kill -0 "$server"
        sleep 0.05
    done
}

stop_server() {
    kill "$server"
    wait "$server"
    trap - EXIT
}
