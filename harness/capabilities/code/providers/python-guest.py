"""Runs one program. Messages are JSON lines on the original standard input and output; prints go to standard error."""

import ast
import asyncio
import itertools
import json
import os
import sys
import threading
import time
import traceback

incoming = os.fdopen(os.dup(0), "rb")
outgoing = os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)

waiting = {}
call_ids = itertools.count(1)


class ToolError(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


def send(**message):
    outgoing.write(json.dumps(message).encode() + b"\n")
    outgoing.flush()


def end(**result):
    send(type="end", **result)
    os._exit(0)


class Tools:
    def __getattr__(self, name):
        def call(arguments=(), /, **named):
            call_id = next(call_ids)
            send(type="call", id=call_id, name="tools." + name, input=json.dumps(dict(arguments, **named)))
            waiting[call_id] = asyncio.get_running_loop().create_future()
            return waiting[call_id]

        return call

    __getitem__ = __getattr__


def settle(reply):
    future = waiting.pop(reply["id"])
    if future.cancelled():
        return
    if "error" in reply:
        future.set_exception(ToolError(**reply["error"]))
    else:
        future.set_result(reply.get("value"))


def read_replies(loop):
    try:
        for line in incoming:
            loop.call_soon_threadsafe(settle, json.loads(line))
    except MemoryError:
        end(outOfMemory=True)


def limit_memory(limit):
    if sys.platform == "win32":
        return
    import resource

    def watch():
        while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < limit:
            time.sleep(0.02)
        end(outOfMemory=True)

    # macOS accepts the limit and does not apply it.
    if sys.platform == "darwin":
        threading.Thread(target=watch, daemon=True).start()
    else:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def as_function(source):
    module = ast.parse("async def program(): pass")
    module.body[0].body = ast.parse(source, "program").body or module.body[0].body
    names = {"__name__": "__main__", "tools": Tools(), "ToolError": ToolError, "asyncio": asyncio, "json": json}
    exec(compile(module, "program", "exec"), names)
    return names["program"]


def describe(error):
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "program"]
    places = "".join(f"\n  at line {line}" for line, _ in itertools.groupby(reversed(lines)))
    return f"{type(error).__name__}: {error}{places}"[:10000]


async def main(start):
    threading.Thread(target=read_replies, args=(asyncio.get_running_loop(),), daemon=True).start()
    limit_memory(int(start["memoryMb"] * 2**20))
    # Only now, so that a project's own json.py cannot take the place of the library above.
    sys.path.append(os.getcwd())
    try:
        value = await as_function(start["source"])()
        # A call that the program forgot to await still runs to its end.
        await asyncio.gather(*(future for future in waiting.values() if not future.cancelled()))
        if value is None:
            end()
        end(returned=value if isinstance(value, str) else json.dumps(value, default=repr, ensure_ascii=False))
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)
        end(outOfMemory=True)
    except SystemExit as error:
        end(**({"failure": describe(error)} if error.code else {}))
    except BaseException as error:
        end(failure=describe(error))


asyncio.run(main(json.loads(incoming.readline())))
