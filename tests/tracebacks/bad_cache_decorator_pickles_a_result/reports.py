from caching import cached

ORDERS = [{"region": "north", "open": True}]


@cached
def regions():
    return (order["region"] for order in ORDERS)


@cached
def open_orders(region):
    rows = (order for order in ORDERS if order["region"] == region)  # cause
    return {"region": region, "rows": rows}
