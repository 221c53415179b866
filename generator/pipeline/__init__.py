"""The pipeline, its cache and workers, and the only writer of the output folder."""
