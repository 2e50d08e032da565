METRICS = {
    "total": sum,
    "spread": lambda values: max(values) - min(values),  # cause
}
