"""What is printed: report formats, proof tests and explanations of tracebacks."""
