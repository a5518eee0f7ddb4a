"""A profile in the file format of the speedscope viewer."""

from __future__ import annotations

import json
from itertools import groupby

import interp
from interp.tools.profile.attribution import Function, Profile


def as_json(profile: Profile, name: str) -> str:
    numbers: dict[Function, int] = {}
    timeline = [
        ([numbers.setdefault(frame.function, len(numbers)) for frame in stack], seconds)
        for stack, seconds in profile.timeline
    ]
    runs = [(stack, sum(seconds for _, seconds in run)) for stack, run in groupby(timeline, lambda sample: sample[0])]
    frames = [
        {"name": function, **({"file": place.path, "line": place.line, "col": place.column} if place else {})}
        for function, place in numbers
    ]
    sampled = {
        "type": "sampled",
        "name": name,
        "unit": "seconds",
        "startValue": 0,
        "endValue": profile.seconds,
        "samples": [stack for stack, _ in runs],
        "weights": [seconds for _, seconds in runs],
    }
    return json.dumps(
        {
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "exporter": f"interp@{interp.__version__}",
            "name": name,
            "shared": {"frames": frames},
            "profiles": [sampled],
        }
    )
