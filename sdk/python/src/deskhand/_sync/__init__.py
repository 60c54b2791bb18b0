"""The sync API. Only `runtime` is written by hand; the rest is generated from `_async`."""
