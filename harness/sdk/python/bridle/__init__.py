"""Drives Bridle's coding agents over `bridle rpc`. The types in `bridle.contract` are made from Bridle's own."""

import itertools
import json
import queue
import shutil
import subprocess
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any, Self, cast

from .contract import Contract, PendingRequest

__all__ = ["Bridle", "BridleError"]


class BridleError(Exception):
    """`code` is stable, and meant for programs."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Bridle(Contract):
    """A `bridle rpc` process. Any thread may call it. Feeds' listeners run in order, on one thread of their own."""

    def __init__(
        self, command: Sequence[str] = ("bridle",), cwd: str | None = None, env: Mapping[str, str] | None = None
    ) -> None:
        # On Windows, only `which` finds npm's `bridle.cmd`.
        argv = [shutil.which(command[0]) or command[0], *command[1:], "rpc"]
        try:
            self._process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=cwd, env=env)
        except OSError as error:
            raise BridleError("DISCONNECTED", f"Bridle could not be started: {error}") from error
        self._input = cast(IO[bytes], self._process.stdin)
        self._ids = itertools.count(1)
        self._writing = threading.Lock()
        self._waiting: dict[int, Future[Any]] = {}
        self._listeners: dict[int, Callable[[Any], object]] = {}
        self._deliveries: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._failure: BridleError | None = None
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._read, self._deliver)]
        for thread in self._threads:
            thread.start()

    def run(self, session_id: str, text: str) -> str:
        """Sends a message and returns the final answer. Raises unless the turn completes."""
        self.call("agents.send", {"id": session_id, "text": text})
        end = self.call("agents.wait", {"id": session_id})
        if "error" in end:
            raise BridleError(end["error"]["code"], end["error"]["message"])
        if end.get("outcome", "completed") != "completed":
            raise BridleError("CANCELLED", "The turn was stopped.")
        return end["answer"]

    def attend(self, decide: Callable[[PendingRequest], object]) -> Callable[[], None]:
        """Answers what agents ask of a person. Without this, they are refused. If `decide` raises, the asker stops."""
        seen: set[str] = set()

        def answer(requests: list[PendingRequest]) -> None:
            for request in (each for each in requests if each["id"] not in seen):
                seen.add(request["id"])
                try:
                    self.call("requests.answer", {"id": request["id"], "answer": decide(request)})
                except Exception as error:
                    if not (isinstance(error, BridleError) and error.code in ("NO_REQUEST", "DISCONNECTED")):
                        traceback.print_exc()
                        self.call("agents.stop", {"id": request["sessionId"]})

        return self.subscribe("requests.watch", {}, answer)

    def close(self) -> None:
        """Stops the agents, and returns once their logs are stored and the listeners have had every value."""
        with self._writing, suppress(OSError):
            self._input.close()
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, name: str, input: object) -> Any:
        id, future = next(self._ids), Future[Any]()
        line = json.dumps({"jsonrpc": "2.0", "id": id, "method": name, "params": input}, allow_nan=False) + "\n"
        with self._writing:
            if self._failure:
                raise self._failure
            self._waiting[id] = future
            # The pipe is broken or closed only as the process ends, and then the reader fails this call.
            with suppress(OSError, ValueError):
                self._input.write(line.encode())
                self._input.flush()
        return future.result()

    def _subscribe(self, name: str, input: object, listener: Callable[[Any], object]) -> Callable[[], None]:
        id = next(self._ids)
        self._listeners[id] = listener
        self._call("subscribe", {"id": id, "feed": name, "input": input})

        def unsubscribe() -> None:
            self._listeners.pop(id, None)
            self._call("unsubscribe", {"id": id})

        return unsubscribe

    def _receive(self, message: dict[str, Any]) -> None:
        if push := message.get("params"):
            if listener := self._listeners.get(push["id"]):
                self._deliveries.put(lambda: listener(push["value"]))
        elif error := message.get("error"):
            self._waiting.pop(message["id"]).set_exception(BridleError(error["data"]["code"], error["message"]))
        else:
            self._waiting.pop(message["id"]).set_result(message["result"])

    def _read(self) -> None:
        try:
            with cast(IO[bytes], self._process.stdout) as output:
                for line in output:
                    self._receive(json.loads(line))
            self._process.wait()
        finally:
            self._process.terminate()
            with self._writing:
                self._failure = BridleError("DISCONNECTED", f"Bridle has ended, with exit code {self._process.wait()}.")
                for future in self._waiting.values():
                    future.set_exception(self._failure)
            self._deliveries.put(None)

    def _deliver(self) -> None:
        while delivery := self._deliveries.get():
            try:
                delivery()
            except Exception:
                traceback.print_exc()
