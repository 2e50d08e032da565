"""Simulating what Python does with one object: the interpreter, scenarios and results."""
