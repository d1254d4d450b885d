"""check_timeline.py FILE: fails unless a Trace Event file is as docs/export.md promises."""

import json
import sys
from collections import defaultdict
from decimal import Decimal
from operator import itemgetter

with open(sys.argv[1], encoding="utf-8") as file:
    events = json.load(file, parse_float=Decimal)["traceEvents"]

named = {(event["pid"], event["tid"]) for event in events if event["ph"] == "M"}
tracks = defaultdict(list)
arrows = defaultdict(list)
for event in events:
    track = event["pid"], event["tid"]
    assert track in named and (event["pid"], 0) in named, event
    if event["ph"] == "X":
        assert event["dur"] >= 0, event
        tracks[track].append(event)
    elif event["ph"] in "sf":
        arrows[event["id"]].append(event)

starting_at = {}
for track, slices in tracks.items():
    slices.sort(key=itemgetter("ts"))
    for earlier, later in zip(slices, slices[1:]):
        assert earlier["ts"] + earlier["dur"] < later["ts"], (earlier, later)
    starting_at.update({(*track, event["ts"]): event for event in slices})

for tail, head in arrows.values():
    call, command = (starting_at[end["pid"], end["tid"], end["ts"]] for end in (tail, head))
    assert (tail["ph"], head["ph"], head["bp"]) == ("s", "f", "e"), (tail, head)
    assert call["name"].startswith("clEnqueue") and command["cat"] == "command", (call, command)
    assert call["args"] == command["args"] and call["ts"] <= command["ts"], (call, command)
assert len(arrows) == sum(event.get("cat") == "command" for event in events)
