class Invalid(ValueError):  # cause
    def __init__(self, field, value):  # cause
        super().__init__(f"{field} cannot be {value}")


def check_age(age):
    raise Invalid("age", age)
