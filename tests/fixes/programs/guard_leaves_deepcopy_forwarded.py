"""A forwarded `__deepcopy__` would give the bare amount."""

import copy
from decimal import Decimal


class Price:
    def __init__(self, amount, currency):
        self.amount = Decimal(amount)
        self.currency = currency

    def __getattr__(self, name):
        return getattr(self.amount, name)


def works():
    assert Price("-2.50", "EUR").is_signed()


def witness():
    price = Price("2.50", "EUR")
    assert copy.copy(price).currency == "EUR"
    assert copy.deepcopy(price).currency == "EUR"
