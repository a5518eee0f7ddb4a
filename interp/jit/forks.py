"""A copy of this process that works for it on another core, and the messages between the two.

The copy runs no code of the program or its host, holds none of their files open, and dies with its parent.
"""

from __future__ import annotations

import _signal
import _thread
import ctypes
import gc
import marshal
import os
import sys
from _functools import partial
from io import StringIO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, NoReturn

_HEAD = 8
"""The bytes before a message, which give its length."""

_SET_PIPE_SIZE, _PIPE_SIZE = 1031, 1 << 20
"""A large unit does not fit the usual 64 KB, and the copy would stand still until its parent next looks."""

_SET_DEATH_SIGNAL = _READABLE = 1
_library = ctypes.PyDLL(None)
_poll = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_ulong, ctypes.c_int)(("poll", _library))


def cores() -> int:
    """How many copies could run at once. None can if another Python thread might hold a lock that they need, or on a
    system whose libraries do not survive a fork."""
    if sys.platform == "linux" and _thread._count() == 0 and sys.gettrace() is None:
        return len(os.sched_getaffinity(0))
    return 0


class Channel:
    """Two pipes that carry whatever `marshal` can write."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self.incoming, self.outgoing = incoming, outgoing
        self.has_ended = False
        self._pieces: list[bytes] = []
        self._asked = 0
        os.set_blocking(incoming, False)

    def send(self, message: Any) -> None:
        data = marshal.dumps(message)
        data = len(data).to_bytes(_HEAD, "little") + data
        while data:
            data = data[os.write(self.outgoing, data) :]

    def received(self) -> Iterator[Any]:
        """The messages that have arrived. No Python runs between reading a piece and keeping it."""
        try:
            self._pieces += iter(partial(os.read, self.incoming, 1 << 16), b"")
            self.has_ended = True
        except BlockingIOError:
            pass
        data = b"".join(self._pieces)
        while len(data) >= (end := _HEAD + int.from_bytes(data[:_HEAD], "little")):
            message, data = marshal.loads(data[_HEAD:end]), data[end:]
            self._pieces = [data]
            yield message

    def ask(self, message: Any) -> Any:
        """Waits for what `answer` sends back, or gives None if the other end has gone.

        An earlier question may have been given up, in this process or another, so each is told apart by a tag.
        """
        self._asked += 1
        try:
            self.send((own := (os.getpid(), self._asked), message))
        except BrokenPipeError:
            return None
        while not self.has_ended and wait_for([self], -1):
            for tag, answer in self.received():
                if tag == own:
                    return answer
        return None

    def answer(self, function: Callable[[Any], Any], idle_seconds: int) -> None:
        """Serves tagged questions, until none has come for so long."""
        while not self.has_ended and wait_for([self], idle_seconds):
            for tag, message in self.received():
                self.send((tag, function(message)))


def wait_for(channels: list[Channel], seconds: int) -> bool:
    """Until one has something to read or has ended, or a signal comes. False if the time ran out.

    A host may have replaced the `select` module with one that runs its other tasks meanwhile.
    """
    watched = (ctypes.c_int64 * len(channels))(*[_READABLE << 32 | channel.incoming for channel in channels])
    return _poll(watched, len(channels), seconds * 1000) != 0


class Fork(Channel):
    """Runs `work` in a copy, and joins `running` before an interrupt can come. Raises `OSError` if it cannot.

    The copy can also use a channel that is `lent` to it.
    """

    def __init__(self, work: Callable[[Channel], None], running: list[Any], lent: Channel | None = None) -> None:
        self.parent, self.running = os.getpid(), running
        before = _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
        self._descriptors: list[int] = []
        try:
            self._descriptors += os.pipe()
            self._descriptors += os.pipe()
            requests, outgoing, incoming, answers = self._descriptors
            _library.fcntl(answers, _SET_PIPE_SIZE, _PIPE_SIZE)
            self.pid = _library.fork()  # `os.fork` would run the host's handlers
            if self.pid == 0:
                self._work(work, requests, answers, *((lent.incoming, lent.outgoing) if lent else ()))
            if self.pid < 0:
                raise OSError("cannot fork")
            os.close(self._descriptors.pop())  # `requests` stays open, so that writing to a dead copy raises no signal
            super().__init__(incoming, outgoing)
            running.append(self)
        except OSError:
            self._close()
            raise
        finally:
            _signal.pthread_sigmask(_signal.SIG_SETMASK, before)

    def _work(self, work: Callable[[Channel], None], incoming: int, outgoing: int, *others: int) -> NoReturn:
        status = 1
        try:
            gc.disable()
            gc.freeze()  # so that no collection runs a finalizer of the host's
            sys.setprofile(None)
            self._stderr, sys.stderr = sys.stderr, StringIO()  # for traces, as its file is about to be closed
            _library.prctl(_SET_DEATH_SIGNAL, ctypes.c_ulong(_signal.SIGKILL))
            if os.getppid() == self.parent:
                kept = sorted((incoming, outgoing, *others))
                for low, high in zip((-1, *kept), (*kept, os.sysconf("SC_OPEN_MAX")), strict=True):
                    if low + 1 < high:
                        os.closerange(low + 1, high)
                work(Channel(incoming, outgoing))
                status = 0
        finally:
            os._exit(status)

    def hand_over(self) -> None:
        """This process will not write to the copy. Another copy that does is to fail, not wait, if it has died."""
        os.close(self._descriptors.pop(0))

    def has_gone(self) -> bool:
        """For a copy that has nothing to say. One that this process has merely inherited counts as gone."""
        return os.getpid() != self.parent or wait_for([self], 0)

    def _close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.pop())

    def stop(self, waits: bool = True) -> None:
        """Kills the copy, unless this process is a fork of its parent that the host has made.

        It takes some milliseconds to die. Unless this `waits`, it stays in `running` to be stopped again.
        """
        self._close()
        try:
            if os.getpid() == self.parent and os.waitpid(self.pid, os.WNOHANG)[0] == 0:
                os.kill(self.pid, _signal.SIGKILL)
                if not waits:
                    return
                os.waitpid(self.pid, 0)
        except (ChildProcessError, ProcessLookupError):  # the host has waited for it
            pass
        self.running.remove(self)
