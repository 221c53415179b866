"""The pages of many tests read together: a collection, or the programme."""
