"""Files: one module per format, and in `registry` the table from suffix to reader and writer."""
