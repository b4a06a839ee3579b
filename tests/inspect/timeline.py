"""timeline.py CASE TRACE LOG: checks a timeline against the log of the same run."""

import json
import re
import sys
from pathlib import Path
from typing import Any

Event = dict[str, Any]
ROUNDING = 0.002


def lies_within(inner: Event, outer: Event) -> bool:
    end, outer_end = inner["ts"] + inner["dur"], outer["ts"] + outer["dur"]
    return bool(outer["ts"] <= inner["ts"] and end <= outer_end + ROUNDING)


def check(case: str, events: list[Event], log: str) -> None:
    def named(pattern: str) -> list[Event]:
        return [event for event in events if re.fullmatch(pattern, event["name"])]

    pauses, cycles = named("pause"), named("(full|minor|concurrent) cycle")
    assert cycles and named("roots") and named("mark")
    assert all(any(lies_within(root, pause) for pause in pauses) for root in named("roots"))
    assert all(any(lies_within(pause, cycle) for pause in pauses) for cycle in cycles)
    assert max(event["args"]["in use"] for event in named("heap")) > 16e6
    names = {event["tid"]: event["args"]["name"] for event in named("thread_name")}
    assert all(event["tid"] in names for event in events if event["ph"] == "X")
    if case != "killed":
        # The log has a cycle only once its sweep has ended.
        assert len(cycles) - len(re.findall("^gleaner: cycle", log, re.MULTILINE)) in (0, 1)
        assert '"\\\n\xff\xe9\xed\xa0\x80\xe2\x82' in names.values()


if __name__ == "__main__":
    trace, log = (Path(path).read_text(encoding="utf-8") for path in sys.argv[2:])
    check(sys.argv[1], json.loads(trace)["traceEvents"], log)
