"""The async API. scripts/generate-sdks makes the sync one by removing the awaits from all but `runtime`."""
