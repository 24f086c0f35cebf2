"""The generated module among signals, threads, forks and the interpreter's exit.

A call of FOREVER rounds that is not stopped ends the run with a traceback.
"""

from __future__ import annotations

import asyncio
import ctypes
import faulthandler
import os
import signal
import subprocess
import sys
import threading
import time
import unittest
from collections.abc import Callable
from typing import Any

import numpy
import ticker

FOREVER, LONG = 10**15, 300
X = numpy.ones(64, "f4")


def send(number: int) -> Callable[[], None]:
    return lambda: os.kill(os.getpid(), number)


class Checks(unittest.TestCase):
    def setUp(self) -> None:
        self.handle(signal.SIGINT, signal.default_int_handler)
        self.algorithm = ticker.Algorithm(policy="cpu")
        self.addCleanup(self.algorithm.close)
        self.begun = ctypes.c_int()

    def handle(self, number: int, handler: Any) -> None:
        self.addCleanup(signal.signal, number, signal.signal(number, handler))

    def last(self, rounds: int = 1, spins: int = 1) -> None:
        self.begun.value = 0
        self.algorithm.set_params(ticker.Params(rounds, spins, ctypes.addressof(self.begun)))

    def wait_until_begun(self) -> None:
        while not self.begun.value:
            time.sleep(0.001)

    def once_begun(self, action: Callable[[], object]) -> None:
        def act() -> None:
            self.wait_until_begun()
            action()

        threading.Thread(target=act, daemon=True).start()

    def assert_usable(self) -> None:
        self.algorithm.reset()
        self.last(rounds=100, spins=2)
        self.assertEqual(self.algorithm.process(X)[0], 3)
        self.assertEqual(self.algorithm.read_ticks()[0], 100)


class Stopping(Checks):
    def test_ctrl_c_stops_every_kind_of_call(self) -> None:
        calls: list[Callable[[Any], object]] = [
            self.algorithm.process,
            self.algorithm.verify,
            self.algorithm.tune,
            lambda x: self.algorithm.verify(x, compare=lambda *_: True),
        ]
        for call in calls:
            self.last()
            for _ in range(3):
                self.algorithm.process(X)
            self.last(FOREVER)
            self.once_begun(send(signal.SIGINT))
            self.assertRaises(KeyboardInterrupt, call, X)
            self.assert_usable()

    def test_ctrl_c_stops_a_loop_on_either_device(self) -> None:
        for policy in "cpu", "gpu":
            self.algorithm.set_policy(policy)
            self.last(spins=FOREVER)
            self.once_begun(threading.Timer(0.2, send(signal.SIGINT)).start)
            self.assertRaises(KeyboardInterrupt, self.algorithm.process, X)
            self.assert_usable()

    def test_ctrl_c_keeps_the_state_of_a_short_call(self) -> None:
        self.last(rounds=2)
        self.once_begun(send(signal.SIGINT))
        with self.assertRaises(KeyboardInterrupt):
            while True:
                self.algorithm.process(X)
        self.assertEqual(self.algorithm.read_ticks()[0] % 2, 0)

    def test_a_handler_that_raises_stops_the_call(self) -> None:
        for number in signal.SIGINT, signal.SIGTERM:
            for policy in "cpu", "gpu":
                self.algorithm.set_policy(policy)
                self.handle(number, lambda *_: sys.exit(3))
                self.last(FOREVER)
                self.once_begun(send(number))
                self.assertRaises(SystemExit, self.algorithm.process, X)
                self.assert_usable()

    def test_a_thread_or_a_handler_may_cancel(self) -> None:
        self.algorithm.cancel()
        self.assert_usable()
        for action in self.algorithm.cancel, send(signal.SIGUSR1):
            self.last(FOREVER)
            self.once_begun(action)
            self.assertRaises(ticker.CancelledError, self.algorithm.process, X)
            self.assertRaises(ticker.StateError, self.algorithm.read_ticks)
            self.assert_usable()
            self.handle(signal.SIGUSR1, lambda *_: self.algorithm.cancel())
        self.algorithm.close()
        self.algorithm.cancel()


class Handlers(Checks):
    def test_a_handler_that_returns_loses_nothing_and_reads_whole_state(self) -> None:
        saved: list[int] = []
        for calls, number in enumerate((signal.SIGINT, signal.SIGTERM, signal.SIGWINCH), 1):
            before = signal.signal(number, lambda *_: saved.append(self.algorithm.read_ticks()[0]))
            self.last(LONG)
            self.once_begun(send(number))
            self.assertEqual(self.algorithm.process(X)[0], 2)
            while len(saved) < calls:
                time.sleep(0.001)
            signal.signal(number, before)
        self.assertEqual(saved, [LONG, 2 * LONG, 3 * LONG])

    def test_an_ignored_ctrl_c_loses_nothing(self) -> None:
        self.handle(signal.SIGINT, signal.SIG_IGN)
        self.last(LONG)
        self.once_begun(send(signal.SIGINT))
        self.assertEqual(self.algorithm.process(X)[0], 2)

    def test_a_handler_may_call_at_any_moment(self) -> None:
        handled: list[float] = []

        def handler(*_: object) -> None:
            handled.append(self.algorithm.process(X[:7])[0])
            signal.setitimer(signal.ITIMER_REAL, 0.001 * (len(handled) < 200))

        self.handle(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, 0.001)
        calls = 0
        while len(handled) < 200:
            self.assertEqual(self.algorithm.process(X).tolist(), [2] * len(X))
            calls += 1
        self.assertEqual(self.algorithm.read_ticks()[0], calls + 200)

    def test_an_event_loop_still_gets_its_signals(self) -> None:
        loop = asyncio.new_event_loop()
        self.addCleanup(loop.close)
        loop.add_signal_handler(signal.SIGWINCH, loop.stop)
        self.last(LONG)
        self.once_begun(send(signal.SIGWINCH))
        loop.call_soon(self.algorithm.process, X)
        loop.run_forever()
        loop.call_soon(send(signal.SIGWINCH))
        loop.run_forever()


class Lifetime(Checks):
    def test_a_child_refuses_only_an_instance_that_was_in_a_call(self) -> None:
        idle = ticker.Algorithm(policy="cpu")
        idle.process(X)
        self.last(FOREVER)
        busy = threading.Thread(
            target=self.assertRaises, args=(ticker.CancelledError, self.algorithm.process, X)
        )
        busy.start()
        self.wait_until_begun()
        if not (child := os.fork()):
            status = 1
            try:
                self.assertRaisesRegex(ticker.ArgumentError, "forked", self.algorithm.process, X)
                self.algorithm.close()
                idle.process(X)
                status = int(idle.read_ticks()[0] != 2)
            finally:
                os._exit(status)
        self.algorithm.cancel()
        busy.join()
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_the_interpreter_exits_while_a_daemon_thread_is_in_a_call(self) -> None:
        script = f"""if True:
            import atexit, ctypes, numpy, threading, ticker
            x, begun = numpy.ones(4, "f4"), ctypes.c_int()
            atexit.register(lambda: print(idle.process(x)))
            idle = ticker.Algorithm(policy="cpu")
            params = ticker.Params(spins={FOREVER}, begun=ctypes.addressof(begun))
            busy = ticker.Algorithm(params, "gpu")
            threading.Thread(target=busy.process, args=(x,), daemon=True).start()
            (streaming := ticker.Algorithm(ticker.Params({FOREVER}), "cpu")).submit(x)
            while not begun.value:
                pass
        """
        command = [sys.executable, "-Bc", script]
        done = subprocess.run(command, capture_output=True, check=False, timeout=50)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, b"[2. 2. 2. 2.]\n", b""))


class Submitting(Checks):
    def test_futures_have_the_results_of_one_call_after_another(self) -> None:
        for policy, depth in ("cpu", 1), ("gpu", 0), ("gpu", 8):
            with ticker.Algorithm(policy=policy, depth=depth) as algorithm:
                futures = [algorithm.submit(X * k) for k in range(20)]
                y = futures[-1].result()
                algorithm.submit(y, y=(z := X.copy()))
                self.assertEqual(algorithm.process(z)[0], 22)
                self.assertEqual(algorithm.read_ticks()[0], 22)
                last = algorithm.submit(X)
            self.assertEqual([future.result()[0] for future in futures], [*range(1, 21)])
            self.assertEqual(last.result(timeout=5)[0], 2)

    def test_a_future_is_awaited_while_the_loop_goes_on(self) -> None:
        async def main() -> Any:
            self.last(FOREVER)
            endless = self.algorithm.submit(X)
            asyncio.get_running_loop().call_later(0.01, self.algorithm.cancel)
            with self.assertRaises(ticker.CancelledError):
                await endless
            self.assert_usable()
            return await asyncio.gather(self.algorithm.submit(X), self.algorithm.submit(2 * X))

        self.assertEqual([y[0] for y in asyncio.run(main())], [3, 4])

    def test_a_failure_is_its_futures_alone(self) -> None:
        self.assertRaises(TypeError, self.algorithm.submit, X.astype("f8"))
        self.assertRaises(ticker.ArgumentError, self.algorithm.submit, X, y=X)
        self.last(FOREVER)
        cancelled = self.algorithm.submit(X)
        self.wait_until_begun()
        self.algorithm.cancel()
        self.assert_usable()
        self.assertIsInstance(cancelled.exception(timeout=5), ticker.CancelledError)

    def test_ctrl_c_ends_a_wait_for_room(self) -> None:
        self.last(FOREVER)
        futures = [self.algorithm.submit(X) for _ in range(3)]
        self.once_begun(threading.Timer(0.1, send(signal.SIGINT)).start)
        self.assertRaises(KeyboardInterrupt, self.algorithm.submit, X)
        self.algorithm.cancel()
        self.assertTrue(all(future.exception(timeout=5) for future in futures))

    def test_a_callback_may_use_the_instance(self) -> None:
        self.last(rounds=20)
        closed = threading.Event()

        def finish(_: object) -> None:
            self.algorithm.process(X)
            self.algorithm.close()
            closed.set()

        self.algorithm.submit(X).add_done_callback(finish)
        self.assertTrue(closed.wait(10))


if __name__ == "__main__":
    faulthandler.dump_traceback_later(60, exit=True)
    unittest.main()
