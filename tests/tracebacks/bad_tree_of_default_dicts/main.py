import io

from ngrams import Model


def witness():
    model = Model(order=2)
    model.fit(["a", "b", "c"])
    model.save(io.BytesIO())
