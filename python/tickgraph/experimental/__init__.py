"""Data indexes and outer joins, where Deephaven has them."""

from tickgraph._common import refuse_names

refuse_names(globals(), "ema iceberg s3 sql table_data_service time_window")
