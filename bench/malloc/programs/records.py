"""Builds, serializes and parses batches of records."""

import json
import zlib

checksum = 0
for batch in range(40):
    records = [
        {"id": i, "text": f"record {batch} " * (i % 90), "scores": list(range(i % 100))}
        for i in range(2500)
    ]
    text = json.dumps(records)
    checksum = zlib.crc32(text.encode(), checksum + len(json.loads(text)))
print(checksum)
