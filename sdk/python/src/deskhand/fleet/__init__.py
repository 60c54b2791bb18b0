"""Runs many episodes with one call, in local processes or on a Ray cluster. docs/fleets.md is the manual."""

from ._results import EpisodeResult, Results
from ._results_file import ResultsFileError, load
from ._run import run

__all__ = ["EpisodeResult", "Results", "ResultsFileError", "load", "run"]
