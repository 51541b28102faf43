"""Nested structures and sparse arrays."""

__all__: list[str] = []
