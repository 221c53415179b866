"""Limits, set above real use. Past one, the input is refused at once."""

MAX_ARMS = 50
MAX_METRICS = 50
MAX_SEGMENT_COLUMNS = 10
MAX_SEGMENT_VALUES = 100
MAX_COVARIATES = 30  # of one metric
MAX_TESTS = 200_000
MAX_TOTAL_ROWS = 500_000
MAX_DISTINCT = 300_000  # names and dates, over all their columns
MAX_LOOKS = 60  # more dates than this are thinned
MAX_WINDOW_DAYS = 3650
MAX_DOCUMENT_BYTES = 2_000_000
MAX_FRONT_MATTER_BYTES = 100_000
MAX_YAML_VALUES = 20_000  # once aliases are expanded
MAX_YAML_DEPTH = 20
MAX_SCRIPT_SECONDS = 600
FITTED_LEVELS = 200  # of a covariate; rarer ones are taken together
MIN_PUBLISHED_CELL = 10  # units
CHECK_ALPHA = 0.001  # a check fails at a smaller p-value
DAILY_LOOKS = 100  # in a running test, that threshold is shared among this many looks
