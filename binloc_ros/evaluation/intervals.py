"""Time, cut wherever any span starts or ends, so that nothing changes within a piece."""

import numpy as np
from scipy.sparse import csr_array


class Pieces:
    """The pieces between all the edges of some arrays of spans, each [n, 2] in seconds."""

    def __init__(self, *spans: np.ndarray | None) -> None:
        self._edges = np.unique(np.concatenate([x.ravel() for x in spans if x is not None]))
        self.duration_s = np.diff(self._edges)

    def cover(self, spans: np.ndarray, columns: np.ndarray | None = None) -> csr_array:
        """[pieces, columns]: how many spans cover each piece. By default a span is a column."""
        columns = np.arange(len(spans)) if columns is None else columns
        first, stop = np.searchsorted(self._edges, spans).T
        lengths = np.maximum(stop - first, 0)
        pieces = np.arange(lengths.sum()) + np.repeat(stop - np.cumsum(lengths), lengths)
        shape = len(self.duration_s), columns.max(initial=0) + 1
        return csr_array((np.ones(len(pieces)), (pieces, np.repeat(columns, lengths))), shape)

    def count(self, spans: np.ndarray) -> np.ndarray:
        """[pieces]: how many of the spans cover each."""
        return self.cover(spans).sum(axis=1)

    def weight_s(self, labelled: np.ndarray | None) -> np.ndarray:
        """[pieces]: the duration of each, or 0 outside the spans that are `labelled`."""
        return self.duration_s * (True if labelled is None else self.count(labelled) > 0)
