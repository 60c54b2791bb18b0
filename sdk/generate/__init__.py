"""Generates the SDKs' methods and types from the table of operations. scripts/generate-sdks runs it."""
