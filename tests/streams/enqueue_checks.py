"""Calls on PyTorch's streams, and in its graphs."""

import unittest

import tally
import torch


class Enqueue(unittest.TestCase):
    def setUp(self) -> None:
        self.algorithm = tally.Algorithm()
        self.addCleanup(self.algorithm.close)
        self.x = torch.ones(200, dtype=torch.int32, device="cuda")
        torch.cuda.synchronize()

    def test_a_call_follows_the_current_stream_and_waits_for_nothing(self) -> None:
        stream = torch.cuda.Stream()
        with torch.cuda.stream(stream):
            self.algorithm.enqueue(self.x[::2])
            self.x += 1
            torch.cuda._sleep(200_000_000)
            self.x += 1
            total = self.algorithm.enqueue(self.x[::2])
            self.assertFalse(stream.query())
            self.assertEqual(total.item(), 3 * 100 * (1 + 3))

    def test_a_graph_replays_a_call(self) -> None:
        self.algorithm.enqueue(self.x)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = self.algorithm.enqueue(2 * self.x) + 1
        for expected in (1 + 2, 1 + 2 + 4):
            graph.replay()
            self.assertEqual(result.item(), 3 * 200 * expected + 1)
            self.x += 1
        self.assertEqual(self.algorithm.read_sums()[0], 3 * 7)


if __name__ == "__main__":
    unittest.main()
