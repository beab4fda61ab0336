#!/usr/bin/env python3
"""Drives a Skerry server with Python's standard library: drops a ball, kicks it, and finds it again with a ray.

    skerry serve &
    python3 client.py http://127.0.0.1:8080/
"""

import json
import os
import sys
import urllib.error
import urllib.request

SERVER = (sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8080").rstrip("/")
TOKEN = os.environ.get("SKERRY_TOKEN")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # a proxy could not reach loopback


def call(method, path, body=None):
    """Sends bytes as they are and anything else as JSON, and returns the answer likewise."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Content-Type": "application/octet-stream" if isinstance(body, bytes) else "application/json"}
    if TOKEN:
        headers["Authorization"] = f"Bearer {TOKEN}"
    try:
        with DIRECT.open(urllib.request.Request(f"{SERVER}/v1/{path}", data, headers, method=method), timeout=60) as answer:
            return json.load(answer) if answer.headers.get_content_type() == "application/json" else answer.read()
    except urllib.error.HTTPError as refusal:
        sys.exit(f"{method} {path}: {json.load(refusal)['error']}")
    except urllib.error.URLError as failure:
        sys.exit(f"{SERVER}: {failure.reason}")


scene = {"version": 1, "shapes": {"ground": {"type": "plane"}}, "bodies": [{"shape": "ground", "motion": "static"}]}
world = "worlds/" + call("POST", "worlds", scene)["id"]

# A batch applies whole or not at all. The 0 stands for the first body that it adds.
[ball] = call("POST", f"{world}/edits", {
    "shapes": {"ball": {"type": "sphere", "radius": 0.5}},
    "edits": [
        {"op": "addBody", "body": {"name": "ball", "shape": "ball", "position": [0, 3, 0], "mass": 2}},
        {"op": "impulse", "id": 0, "linear": [4, 0, 0]},
    ],
})["bodies"]

# A copy made from a snapshot goes on to the same bits.
copy = "worlds/" + call("POST", "worlds", call("GET", f"{world}/snapshot"))["id"]
result = call("POST", f"{world}/step", {"steps": 120})
assert call("POST", f"{copy}/step", {"steps": 120})["hash"] == result["hash"]

x, y, z = result["bodies"][1]["position"]
[hit] = call("POST", f"{world}/rays", {"rays": [{"from": [x, 10, z], "to": [x, 0, z]}]})["hits"]
assert hit["body"] == ball and abs(hit["distance"] - 9) < 0.01
print(f"After 2 s the ball is at x = {x:.2f} m, y = {y:.2f} m, and a ray from 10 m up meets it after {hit['distance']:.2f} m.")

for path in (world, copy):
    call("DELETE", path)
