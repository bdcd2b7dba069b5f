"""Data indexes and outer joins, where Deephaven has them."""
