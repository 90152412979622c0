"""Saves making the same archive for each of many tests."""
import copy
import subprocess
from contextlib import contextmanager


class Stock:
    """What `make` makes in a folder. Archives name their sources by path, so copies lie there."""

    def __init__(self, top, make):
        self.place, self.original = top / "place", top / "original"
        self.place.mkdir()
        self.made = make(self.place)
        self.place.rename(self.original)

    def twin(self):
        return copy.deepcopy(self.made)

    @contextmanager
    def lend(self, afterwards):
        """A fresh copy of the folder. It is then kept at `afterwards`, in case the test failed."""
        subprocess.run(["cp", "-a", self.original, self.place], check=True)
        try:
            yield self.place
        finally:
            self.place.rename(afterwards)
