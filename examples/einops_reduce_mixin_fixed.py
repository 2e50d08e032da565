"""The arguments are the module's declared fields, so the generated `__init__` takes them."""

# needs: einops, flax, jax
import einops
import flax.linen as nn
import jax.numpy as jnp


class Reduce(nn.Module):
    pattern: str
    reduction: str

    def __call__(self, x):
        return einops.reduce(x, self.pattern, self.reduction)


def main():
    pool = Reduce("batch time -> batch", "sum")
    print(pool.apply({}, jnp.ones((2, 3))))


if __name__ == "__main__":
    main()
