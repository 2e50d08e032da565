"""LW301: `nn.Module.setup` comes first in the MRO, so the mixin's `setup` never runs."""

# needs: flax, jax
import flax.linen as nn
import jax
import jax.numpy as jnp


class HeadMixin:
    def setup(self):
        self.head = nn.Dense(2)


class Classifier(nn.Module, HeadMixin):
    def __call__(self, x):
        return self.head(x)  # AttributeError: "Classifier" object has no attribute "head"


def main():
    variables = Classifier().init(jax.random.key(0), jnp.ones((1, 3)))
    print(list(variables["params"]))


if __name__ == "__main__":
    main()
