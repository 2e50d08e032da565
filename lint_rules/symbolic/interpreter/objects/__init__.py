"""Values, and what Python does with them. Calls go out through `Run`, so none of it is syntax."""
