"""A site's separate tests read together, for the experiments index and each tag's page."""
