"""Bound in the module's own body, `setup` runs and Flax wraps it.

Swapping the bases is no fix: once the module is nested, its layers would attach to the caller.
"""

# needs: flax, jax
import flax.linen as nn
import jax
import jax.numpy as jnp


class HeadMixin:
    def setup(self):
        self.head = nn.Dense(2)


class Classifier(nn.Module, HeadMixin):
    setup = HeadMixin.setup

    def __call__(self, x):
        return self.head(x)


def main():
    variables = Classifier().init(jax.random.key(0), jnp.ones((1, 3)))
    print(list(variables["params"]))


if __name__ == "__main__":
    main()
