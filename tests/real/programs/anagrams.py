"""Groups the words of a file by their letters, on threads, with a fork and a subprocess besides."""

import json
import multiprocessing
import subprocess
import sys
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def digest(lines: list[str]) -> int:
    groups = defaultdict(list)
    for line in lines:
        for word in line.split():
            groups["".join(sorted(word))].append(word)
    packed = zlib.compress(json.dumps(groups, sort_keys=True).encode(), 1)
    return zlib.crc32(repr(json.loads(zlib.decompress(packed))).encode())


if __name__ == "__main__":
    text = Path(sys.argv[1]).read_text().splitlines()
    parts = [text[start::24] for start in range(12)]
    with ThreadPoolExecutor(3) as threads:
        print(list(threads.map(digest, parts[:8])))
    with multiprocessing.get_context("fork").Pool(2) as processes:
        print(processes.map(digest, parts[8:]))
    print(subprocess.check_output(["wc", "-w"], input="\n".join(text), text=True))
