"""The frozen values that pass between layers. Cheap to import: no numpy, no pydantic."""
