"""An abstract interpreter that plays copy, pickle and attribute lookup on a model of a class."""
