"""A Builder that hands each build to a worker."""

import logging
import signal
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from mageec_energy.boards import Board
from mageec_energy.cluster import worker
from mageec_energy.cluster.roster import POLL_S, Roster
from mageec_energy.errors import BuildError, InputError, ToolError
from mageec_energy.flags.syntax import is_plain, macro_flags
from mageec_energy.toolchain.builder import Builder
from mageec_energy.toolchain.image import Image
from mageec_energy.toolchain.parallel import available_cores
from mageec_energy.toolchain.preprocess import Snapshot
from mageec_energy.words import counted

CONNECT_TIMEOUT_S = 10.0
_FETCH_TIMEOUT_S = 10.0
_MAX_ATTEMPTS = 10
# One build running on each worker thread and one on its way there, and room for late joiners.
_JOBS_PER_THREAD, _LEAST_JOBS = 2, 16


class ClusterBuilder(Builder):
    """Made by `open_cluster`. Preprocessing stays here, where the source files are."""

    def __init__(
        self, board: Board, client: Any, address: str, announce: Callable[[str], None]
    ) -> None:
        super().__init__(board)
        self._client = client
        # A cluster's worth of compilers here would run into their time limits.
        self._local_cores = threading.Semaphore(available_cores())
        self._terms = worker.Terms(board, worker.identity_of(self), uuid.uuid4().hex)
        self.roster = Roster(client, address, self._terms, announce)

    @property
    def default_jobs(self) -> int:
        return max(_LEAST_JOBS, _JOBS_PER_THREAD * sum(self.roster.workers().values()))

    def build(self, snapshot: Snapshot, flags: str) -> Image:
        # Other options may name a file that only this machine has.
        if not is_plain(flags):
            with self._local_cores:
                return super().build(snapshot, flags)
        needed = replace(snapshot, texts={macro_flags(flags): snapshot.text_for(flags)})
        task = partial(worker.build, self._terms, needed, flags)
        for _ in range(_MAX_ATTEMPTS):
            result = self._attempt(task, f"{snapshot.program.name}-{uuid.uuid4().hex}")
            if isinstance(result, Image):
                return result
            if isinstance(result, BuildError):
                raise result
            if isinstance(result, worker.Refusal):
                self.roster.refuse(result.worker, result.reason)
        self.roster.workers()
        raise ToolError(
            f"The cluster failed {_MAX_ATTEMPTS} times to build {snapshot.program.name} "
            f"({result!r}). Check the logs of the scheduler and the workers, which all need this "
            "release of mageec-energy. Finished results are kept."
        )

    def _attempt(self, task: Callable[[], object], key: str) -> object:
        """The task's result, or whatever kept it from having one."""
        allowed = self.roster.wait_for_workers().keys()
        done = threading.Event()
        try:
            future = self._client.submit(task, key=key, workers=list(allowed))
            future.add_done_callback(lambda _: done.set())
            # Dask moves a lost worker's task to another that is allowed, while there is one.
            while allowed & self.roster.workers().keys():
                if done.wait(POLL_S):
                    with suppress(TimeoutError):
                        return future.result(_FETCH_TIMEOUT_S)
            future.release()
        except ToolError:
            raise
        except (Exception, CancelledError) as error:
            # If it is the scheduler that has gone, this gives the roster time to say so.
            time.sleep(POLL_S)
            return error
        return "its workers left"


@contextmanager
def open_cluster(
    address: str, board: Board, announce: Callable[[str], None]
) -> Iterator[ClusterBuilder]:
    """Connect to the scheduler at `address`, and wait for a worker that may build."""
    with ExitStack() as stack:
        client = _connect(address)
        stack.callback(_close, client)
        builder = ClusterBuilder(board, client, address, announce)
        roster = builder.roster
        roster.refresh()
        if not roster.workers():
            announce(f"Waiting for a worker to join {address}.")
        threading.Thread(target=roster.watch, daemon=True).start()
        stack.callback(roster.stop, "The cluster is closed.")
        stack.enter_context(_on_interrupt(partial(roster.stop, "Interrupted.")))
        workers = roster.wait_for_workers()
        announce(
            f"Building on {counted(len(workers), 'worker')} of {address}, "
            f"with {counted(sum(workers.values()), 'thread')}."
        )
        yield builder


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise ToolError(
            "--scheduler needs Dask. Install it with: pip install 'mageec-energy[cluster]'"
        ) from error
    # It logs a traceback for each fault that we report in a line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise InputError(
            f"'{address}' is not a scheduler's address ({error}). Give one like tcp://HOST:8786."
        ) from error
    except Exception as error:
        raise ToolError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error


def _close(client: Any) -> None:
    with suppress(OSError):
        client.close(timeout=2)


@contextmanager
def _on_interrupt(stop: Callable[[], None]) -> Iterator[None]:
    """On Ctrl-C, free the threads that wait for the cluster, as the campaign waits for them."""
    previous = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(previous):
        yield
        return

    def handler(number: int, frame: Any) -> None:
        stop()
        previous(number, frame)

    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
