"""A text's lines by position, so that a large table's body reaches the parser without being split in Python."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

_IS_ALPHANUMERIC = np.array([bytes([code]).isalnum() for code in range(256)])


@dataclass(frozen=True)
class Lines:
    utf8: bytes
    bounds: np.ndarray
    """Where each line starts, then where the last one ends."""

    @classmethod
    def of(cls, text: str) -> "Lines":
        utf8 = (text if text.endswith("\n") else text + "\n").encode()
        return cls(utf8, np.append(0, np.flatnonzero(np.frombuffer(utf8, np.uint8) == ord("\n")) + 1))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, line: int) -> str:
        return self.utf8[self.bounds[line] : self.bounds[line + 1] - 1].decode()

    def between(self, start: int, stop: int) -> "Lines":
        return Lines(self.utf8, self.bounds[start : stop + 1])

    def unusual(self) -> Iterator[tuple[int, str]]:
        """The lines that start with neither a letter nor a digit, quoted or not."""
        codes, starts = np.frombuffer(self.utf8, np.uint8), self.bounds[:-1]
        leading = codes[starts + (codes[starts] == ord('"'))]
        return ((line, self[line]) for line in np.flatnonzero(~_IS_ALPHANUMERIC[leading]).tolist())

    def contain(self, part: str) -> bool:
        # One byte is found many times faster than several, and usually settles it.
        return all(self.utf8.find(each.encode(), self.bounds[0], self.bounds[-1]) >= 0 for each in (part[-1], part))

    def joined(self, lines: np.ndarray) -> pa.Buffer:
        """The given ascending lines; without a copy if they follow one another."""
        gaps = np.diff(lines) > 1
        starts, stops = self.bounds[lines[np.append(True, gaps)]], self.bounds[lines[np.append(gaps, True)] + 1]
        runs = [memoryview(self.utf8)[start:stop] for start, stop in zip(starts, stops, strict=True)]
        return pa.py_buffer(runs[0] if len(runs) == 1 else b"".join(runs))
