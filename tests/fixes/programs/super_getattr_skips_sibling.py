"""A factory mixes in a plugin whose `__getattr__` comes next."""


class Order:
    def __init__(self, status):
        self.status = status

    def __getattr__(self, name):
        if name.startswith("is_"):
            return self.__dict__.get("status") == name[3:]
        return super().__getattr__(name)


class GiftFields:
    custom = {"gift_note": ""}

    def __getattr__(self, name):
        if name in self.custom:
            return self.custom[name]
        raise AttributeError(name)


def order_class(*plugins):
    return type("ShopOrder", (Order, *plugins), {})


def works():
    order = order_class(GiftFields)("paid")
    assert order.is_paid and order.gift_note == ""


def witness():
    try:
        Order("paid").totl
    except AttributeError as error:
        assert "totl" in str(error)
