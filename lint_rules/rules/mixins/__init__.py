"""Rules about what is lost along the MRO."""
