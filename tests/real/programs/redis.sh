#!/usr/bin/env bash
# redis.sh PORT RUNNER...: fills Redis, puts it under load while it forks to save, and has it reload.
set -euo pipefail
# shellcheck source=tests/real/programs/server.sh
. "$(dirname "$0")/server.sh"
port=$1
cli=(redis-cli -h 127.0.0.1 -p "$port" -e)

rm -f dump.rdb
start_server 'Ready to accept' "${@:2}" redis-server --bind 127.0.0.1 --port "$port" --save '' \
    --enable-debug-command local

head -n 8000 ../words.txt | awk '{
    printf "APPEND text:%s \"%s\"\r\n", substr($1, 1, 2), $0
    printf "HINCRBY hash:%d %s 1\r\nZADD ranks %d %s\r\n", NR % 50, $1, NR, $NF
    printf "RPUSH list:%d %s\r\nSADD set:%d %s\r\n", NR % 20, $0, NR % 300, $0
}' | "${cli[@]}" --pipe >/dev/null
"${cli[@]}" DEBUG DIGEST

"${cli[@]}" BGSAVE
redis-benchmark -h 127.0.0.1 -p "$port" --dbnum 1 -q -c 20 -P 8 -n 10000 -r 5000 -d 200 \
    -t set,get,lpush,lpop,sadd,hset,zadd >/dev/null
"${cli[@]}" -n 1 DBSIZE | awk '{ print ($1 > 3000) ? "the load was stored" : $0 }'
"${cli[@]}" -n 1 FLUSHDB ASYNC
"${cli[@]}" EVAL "return #cjson.encode(redis.call('ZRANGE', 'ranks', 0, -1))" 0

while "${cli[@]}" INFO persistence | grep rdb_bgsave_in_progress:1 >/dev/null; do
    sleep 0.05
done
"${cli[@]}" DEBUG RELOAD NOSAVE
"${cli[@]}" DEBUG DIGEST
stop_server
