"""Runs a task in the current folder, shows its tool calls, and approves `npm install` and nothing else."""

import sys

from bridle import Bridle
from bridle.contract import PendingRequest, SessionUpdate


def show(update: SessionUpdate) -> None:
    for event in update["events"]:
        if event["type"] == "tool/call":
            print(event["data"]["name"], event["data"]["title"], file=sys.stderr)


def decide(request: PendingRequest) -> object:
    if request["kind"] == "question":
        return ["" for _ in request["details"]["questions"]]
    if request["kind"] == "approval" and request["details"]["title"] == "npm install":
        return {"allow": "once"}
    return {"allow": False, "comment": "Find another way."}


with Bridle() as bridle:
    session = bridle.call("sessions.create", {"cwd": "."})
    bridle.subscribe("sessions.watch", {"id": session["id"]}, show)
    bridle.attend(decide)
    print(bridle.run(session["id"], sys.argv[1]))
