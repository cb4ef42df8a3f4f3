"""The network's weights as torch parameters, and the loss that trains them."""

import math
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from epiwhatif.networks.deepimc.features import CHANNELS, CONTEXT, TARGETS
from epiwhatif.networks.deepimc.network import COMPONENTS, Array, Estimate, Network, forward
from epiwhatif.networks.deepimc.recipe import DeepImcRecipe

R0_WEIGHT, CONTACT_WEIGHT, CONSISTENCY_WEIGHT = 10.0, 4.0, 2.0


class Standardise(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def adapt(self, values: Tensor) -> None:
        rows = values.flatten(0, -2)
        self.mean.copy_(rows.mean(0))
        self.spread.copy_(rows.std(0).clamp(min=0.01))


class DeepIMC(nn.Module):
    """Its layers name the weights and give their first values; `network.forward` uses them."""

    def __init__(self, recipe: DeepImcRecipe) -> None:
        super().__init__()
        self.recipe, size, task = recipe, recipe.size, recipe.task
        targets = len(TARGETS[task])
        self.curve_scale = Standardise(CHANNELS[task])
        self.context_scale = Standardise(CONTEXT[task])
        self.lstm = nn.LSTM(
            CHANNELS[task] * size.fold,
            size.hidden,
            size.layers,
            batch_first=True,
            bidirectional=True,
        )
        widths = [2 * size.hidden + CONTEXT[task], *size.dense]
        self.dense = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise(widths))
        self.point_heads = nn.Linear(widths[-1], 3)
        self.posterior_head = nn.Linear(widths[-1], COMPONENTS * (1 + targets + targets**2))

    def forward(self, curve: Tensor, context: Tensor, anchors: Tensor) -> Estimate:
        network = Network(self.recipe, self.state_dict(keep_vars=True))
        drop = partial(functional.dropout, p=self.recipe.size.dropout, training=self.training)
        return forward(torch, network, curve, context, anchors, drop=drop)


def log_density(estimate: Estimate, log_targets: Tensor) -> Array:
    white = (estimate.whiteners * (log_targets[:, None] - estimate.means)[:, :, None]).sum(3)
    log_precision = estimate.whiteners.diagonal(dim1=2, dim2=3).log()
    normal = (log_precision - white**2 / 2 - math.log(2 * math.pi) / 2).sum(2)
    return (estimate.log_weights + normal).logsumexp(1)


def inconsistency(estimate: Estimate, recovery_rate: Tensor) -> Array:
    """The paper's penalty, on unscaled values: R0 × recovery must be contact rate × probability."""
    transmission = estimate.contact_rate * estimate.transmission_probability
    return (estimate.r0 * recovery_rate - transmission).abs()


def loss(estimate: Estimate, log_targets: Tensor, recovery_rate: Tensor) -> Array:
    """Absolute errors make the heads posterior medians; in logs, one weight suits every range."""
    log_r0, log_contacts = log_targets[:, 0], log_targets[:, 1]
    probability = (log_r0 - log_contacts).exp() * recovery_rate
    errors = (
        R0_WEIGHT * (estimate.r0.log() - log_r0).abs()
        + CONTACT_WEIGHT * (estimate.contact_rate.log() - log_contacts).abs()
        + CONTACT_WEIGHT * (estimate.transmission_probability - probability).abs()
    )
    penalty = CONSISTENCY_WEIGHT * inconsistency(estimate, recovery_rate)
    return (errors + penalty - log_density(estimate, log_targets)).mean()
