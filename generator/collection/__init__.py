"""The analysis of many tests together: their prior, wins, effects, traits and faults."""
