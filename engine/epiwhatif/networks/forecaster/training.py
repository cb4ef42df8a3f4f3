"""Train the forecaster on a stream of simulated examples. Nothing real is ever read."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from epiwhatif.networks.forecaster.examples import Examples, simulate_examples
from epiwhatif.networks.forecaster.losses import loss
from epiwhatif.networks.forecaster.network import shapes

Tensors = dict[str, torch.Tensor]
ROUND_EXAMPLES = 262_144


@dataclass(frozen=True, kw_only=True)
class Recipe:
    rounds: int = 110
    batch: int = 2048
    members: int = 2
    width: int = 256
    learning_rate: float = 4e-3
    seed: int = 1

    def rate(self, rounds_done: float) -> float:
        elapsed = rounds_done / self.rounds
        return self.learning_rate * min(elapsed / 0.02, (1 - elapsed) / 0.98)


def train(recipe: Recipe, out: Path) -> None:
    """Write weights to `out`. A stopped run goes on from its checkpoint, beside `out`."""
    torch.manual_seed(recipe.seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    weights = _initial_weights(recipe, device)
    optimisers = _optimisers(weights)
    name = "-".join(map(str, [out.stem, *asdict(recipe).values()]))
    checkpoint = out.with_name(f"{name}.partial")
    done = _resume(checkpoint, weights, optimisers)
    progress = tqdm(range(done, recipe.rounds), initial=done, total=recipe.rounds, unit="round")
    for number in progress:
        examples = simulate_examples(np.random.default_rng([recipe.seed, number]), ROUND_EXAMPLES)
        columns = (torch.from_numpy(column[:ROUND_EXAMPLES]).to(device) for column in examples)
        mean_loss = _train_round(recipe, number, Examples(*columns), weights, optimisers)
        progress.set_postfix(loss=f"{mean_loss:.4f}", refresh=False)
        _save_checkpoint(checkpoint, number + 1, weights, optimisers)
    final = {name: value.detach().half().cpu() for name, value in weights.items()}
    save_file(final, out, metadata={name: str(value) for name, value in asdict(recipe).items()})
    out.chmod(0o644)
    checkpoint.unlink()


def _initial_weights(recipe: Recipe, device: torch.device) -> Tensors:
    """Each is named for its member and its layer, as in `0/gate1`."""
    weights = {}
    for member in range(recipe.members):
        for name, shape in shapes(recipe.width).items():
            gentle = name.startswith(("mix", "unknown")) or name.endswith("out")
            gain = 0.0 if "bias" in name else 0.2 if gentle else 0.7
            values = gain * torch.randn(shape) / math.sqrt(shape[0])
            weights[f"{member}/{name}"] = values.to(device).requires_grad_()
    return weights


def _optimisers(weights: Tensors) -> list[torch.optim.Optimizer]:
    """Muon learns the inner layers from fewer examples than Adam does."""
    square = {name for name, value in weights.items() if value.shape[:1] == value.shape[1:]}
    inner = [value for name, value in weights.items() if name in square]
    outer = [value for name, value in weights.items() if name not in square]
    return [
        torch.optim.Muon(inner, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(outer, betas=(0.9, 0.98), weight_decay=0.03, fused=True),
    ]


def _train_round(
    recipe: Recipe,
    number: int,
    examples: Examples,
    weights: Tensors,
    optimisers: list[torch.optim.Optimizer],
) -> float:
    generator = torch.Generator().manual_seed(recipe.seed * 1_000_003 + number)
    count, total = len(examples.inputs), 0.0
    orders = [torch.randperm(count, generator=generator) for _ in range(recipe.members)]
    steps = count // recipe.batch
    for step in range(steps):
        for member, order in enumerate(orders):
            rows = order[step * recipe.batch :][: recipe.batch]
            own = {name: weights[f"{member}/{name}"] for name in shapes(recipe.width)}
            halves = {name: value.bfloat16() for name, value in own.items()}
            value = loss(halves, Examples(*(column[rows] for column in examples)), generator)
            value.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(own.values(), 2.0, foreach=True)
            total += value.item()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = recipe.rate(number + (step + 1) / steps)
            optimiser.step()
            optimiser.zero_grad()
    return total / steps / recipe.members


def _save_checkpoint(
    path: Path, done: int, weights: Tensors, optimisers: list[torch.optim.Optimizer]
) -> None:
    state = {"done": torch.tensor(done)}
    for name, value in weights.items():
        state[name] = value.detach()
        for optimiser in optimisers:
            moments = optimiser.state.get(value, {})
            state |= {f"{name}:{key}": moment for key, moment in moments.items()}
    save_file(state, scratch := path.with_suffix(".writing"))
    scratch.replace(path)


def _resume(path: Path, weights: Tensors, optimisers: list[torch.optim.Optimizer]) -> int:
    if not path.exists():
        return 0
    state = load_file(path)
    done = int(state.pop("done"))
    owners = {value: each for each in optimisers for value in each.param_groups[0]["params"]}
    for label, saved in state.items():
        name, _, key = label.partition(":")
        value = weights[name]
        if key:
            owners[value].state[value][key] = saved.to(value.device)
        else:
            value.data.copy_(saved)
    return done
