#!/usr/bin/env bash
# nginx.sh PORT RUNNER...: two workers serve, compress and proxy under load. No request may fail,
# and no worker may die, which the master would otherwise hide by starting another.
set -euo pipefail
# shellcheck source=tests/real/programs/server.sh
. "$(dirname "$0")/server.sh"
url=http://127.0.0.1:$1

mkdir -p pages
head -n 4000 ../words.txt | split -d -l 40 - pages/x
cat >nginx.conf <<END
daemon off;
user $(id -un) $(id -gn);
worker_processes 2;
pid nginx.pid;
error_log stderr notice;
events {}
http {
    access_log off;
    $(printf '%s_temp_path spool; ' client_body proxy fastcgi uwsgi scgi)
    gzip on;
    gzip_types *;
    server {
        listen 127.0.0.1:$1;
        root .;
        location ~ ^/proxied/(.*)$ { proxy_pass $url/pages/x\$1; }
    }
}
END
start_server 'start worker processes' "${@:2}" nginx -e stderr -p "$PWD" -c nginx.conf

wrk --threads 1 --connections 20 --duration 1s --timeout 60s --header 'Accept-Encoding: gzip' \
    "$url/pages/x00" >load.txt &
load=$!
curl --silent --show-error --fail --fail-early --noproxy '*' --compressed \
    "$url/{pages/x,proxied/}[00-89]"
wait "$load"
stop_server
grep -E '^ +[1-9][0-9]* requests in' load.txt >&2
if grep -E 'Socket errors|Non-2xx|exited on signal|\[(alert|crit|emerg)\]' load.txt server.log >&2; then
    exit 1
fi
