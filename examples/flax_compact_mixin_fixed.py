"""The mixin derives from `nn.Module`, so Flax wraps its compact method like any other."""

# needs: flax, jax
import flax.linen as nn
import jax
import jax.numpy as jnp


class ProjectionMixin(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.Dense(2, name="projection")(x)


class Encoder(ProjectionMixin, nn.Module):
    pass


class Model(nn.Module):
    @nn.compact
    def __call__(self, x):
        return Encoder(name="encoder")(x)


def main():
    params = Model().init(jax.random.key(0), jnp.ones((1, 3)))["params"]
    print(list(params["encoder"]))


if __name__ == "__main__":
    main()
