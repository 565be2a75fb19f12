"""A workspace as one file: a zip archive of JSON, Parquet and plain arrays, with no pickle."""
