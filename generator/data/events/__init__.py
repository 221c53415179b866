"""Event logs, reduced to one value for each unit and metric, and joined to the exposures."""
