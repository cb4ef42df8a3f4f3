"""The paper's architecture, with one more head for the joint posterior.

It uses only what numpy and torch share, and takes either as `xp`, so fits never import torch.
"""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from epiwhatif.networks.deepimc.recipe import DeepImcRecipe

COMPONENTS = 3

Array = Any  # a numpy array or a torch tensor


class Network(NamedTuple):
    recipe: DeepImcRecipe
    weights: Mapping[str, Array]
    """Named and shaped as in torch's own layers."""


class Estimate(NamedTuple):
    """The paper's three heads, and a mixture of normals over the logs of the task's targets."""

    transmission_probability: Array
    contact_rate: Array
    r0: Array
    log_weights: Array
    """(series, components)."""
    means: Array
    """(series, components, targets)."""
    whiteners: Array
    """Upper triangles U, such that U @ (x - mean) is standard normal."""


def forward(
    xp: ModuleType,
    network: Network,
    curve: Array,
    context: Array,
    anchors: Array,
    *,
    drop: Callable[[Array], Array] = lambda values: values,
) -> Estimate:
    """One curve may come with many contexts, and is then read only once."""
    weights, size, n = network.weights, network.recipe.size, anchors.shape[1]

    def scaled(name: str, values: Array) -> Array:
        return (values - weights[f"{name}_scale.mean"]) / weights[f"{name}_scale.spread"]

    def layer(name: str, values: Array) -> Array:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    read = _read(xp, network, scaled("curve", curve), drop)
    read = xp.broadcast_to(read, (len(context), read.shape[1]))
    hidden = xp.concatenate([read, scaled("context", context)], 1)
    for number in range(len(size.dense)):
        hidden = layer(f"dense.{number}", hidden).clip(0)
    heads = layer("point_heads", hidden).T
    _, contact_rate, r0 = xp.logaddexp(heads, xp.zeros_like(heads)) + 1e-6
    raw = layer("posterior_head", hidden).reshape(len(hidden), COMPONENTS, -1)
    shares = raw[..., 0] - xp.amax(raw[..., 0], 1)[:, None]
    triangle = raw[..., 1 + n :].reshape(len(hidden), COMPONENTS, n, n)
    precision = xp.exp(triangle.diagonal(0, 2, 3).clip(-5, 8))
    identity = xp.eye(n, dtype=raw.dtype, device=raw.device)
    # The posterior for R0 is built around its head, so that the two cannot drift apart.
    centre = anchors + xp.log(r0)[:, None] * identity[0]
    return Estimate(
        _sigmoid(xp, heads[0]),
        contact_rate,
        r0,
        shares - xp.log(xp.exp(shares).sum(1))[:, None],
        centre[:, None] + raw[..., 1 : 1 + n],
        precision[..., None] * (xp.triu(triangle, 1) + identity),
    )


def _read(xp: ModuleType, network: Network, curve: Array, drop: Callable[[Array], Array]) -> Array:
    """(series, values): the last LSTM layer's final forward and backward states."""
    size, (series, points, channels) = network.recipe.size, curve.shape
    padding = xp.zeros(
        (series, -points % size.fold, channels), dtype=curve.dtype, device=curve.device
    )
    steps = xp.concatenate([curve, padding], 1).reshape(series, -1, size.fold * channels)
    states = _lstm(xp, network, 0, xp.moveaxis(steps, 0, 2))
    for number in range(1, size.layers):
        in_order = xp.concatenate([states[:, 0], xp.flip(states[:, 1], (0,))], 1)
        states = _lstm(xp, network, number, drop(in_order))
    return states[-1].reshape(-1, series).T


def _lstm(xp: ModuleType, network: Network, number: int, steps: Array) -> Array:
    """(steps, 2, hidden, series) from (steps, values, series). Both directions run together."""
    from_input, from_state, bias, second_bias = (
        xp.stack([network.weights[f"lstm.{name}_l{number}{way}"] for way in ("", "_reverse")])
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    both_ways = xp.stack([steps, xp.flip(steps, (0,))], 1)
    pushes = from_input @ both_ways + (bias + second_bias)[..., None]
    state = cell = xp.zeros_like(pushes[0, :, : from_state.shape[2]])
    states = []
    for push in pushes:
        gates = (push + from_state @ state).reshape(2, 4, *state.shape[1:]).swapaxes(0, 1)
        admit, keep, _, emit = _sigmoid(xp, gates)
        cell = keep * cell + admit * xp.tanh(gates[2])
        state = emit * xp.tanh(cell)
        states.append(state)
    return xp.stack(states)


def _sigmoid(xp: ModuleType, values: Array) -> Array:
    return 0.5 + 0.5 * xp.tanh(0.5 * values)
