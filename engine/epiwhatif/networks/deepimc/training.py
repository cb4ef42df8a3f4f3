"""Train in rounds, each on fresh outbreaks from its own seed, so that a run can resume exactly."""

import math
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from epiwhatif.core.errors import InputError
from epiwhatif.networks.deepimc.outbreaks import examples
from epiwhatif.networks.deepimc.recipe import DeepImcRecipe
from epiwhatif.networks.deepimc.trainable import DeepIMC, loss
from epiwhatif.networks.deepimc.weights import file_name, read_tensors, write_tensors

STEPS_A_ROUND = 100
BATCHES_A_ROUND = 25
"""A round simulates this many batches, so it sees each outbreak about four times."""
WARM_UP_SHARE = 0.03


def train(recipe: DeepImcRecipe, folder: Path) -> Path:
    """Write the weights into `folder`, going on from a checkpoint there. Uses a GPU if any."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / file_name(recipe.task)
    checkpoint = path.with_suffix(".checkpoint")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(recipe.seed)
    network = DeepIMC(recipe).to(device)
    optimiser = torch.optim.Adam(network.parameters(), betas=(0.9, 0.99), fused=True)
    first = _resume(checkpoint, network, optimiser) if checkpoint.exists() else 0
    rounds = range(first, math.ceil(recipe.steps / STEPS_A_ROUND))
    with tqdm(total=recipe.steps, initial=first * STEPS_A_ROUND, unit="step", mininterval=1) as bar:
        for number, data in zip(rounds, _simulated(recipe, rounds), strict=True):
            mean_loss, steps = _train_round(
                network, optimiser, number, [x.to(device) for x in data]
            )
            _save_checkpoint(checkpoint, network, optimiser, number + 1)
            bar.set_postfix(loss=f"{mean_loss:.3f}", device=device, refresh=False)
            bar.update(steps)
    write_tensors(path, network.state_dict(), recipe)
    checkpoint.unlink()
    return path


def _simulated(recipe: DeepImcRecipe, rounds: range) -> Iterator[list[Tensor]]:
    """Each round's examples, simulated a few rounds ahead on spare cores."""

    def simulate(number: int) -> list[Tensor]:
        rng = np.random.default_rng([recipe.seed, number])
        batches = [
            examples(rng, recipe.task, recipe.ranges, recipe.batch) for _ in range(BATCHES_A_ROUND)
        ]
        return [
            torch.from_numpy(np.concatenate(x, dtype=np.float32))
            for x in zip(*batches, strict=True)
        ]

    workers = min(4, max(1, (os.cpu_count() or 1) - 1))
    with ThreadPoolExecutor(workers) as pool:
        waiting: deque[Future[list[Tensor]]] = deque()
        for number in rounds:
            waiting.append(pool.submit(simulate, number))
            if len(waiting) > workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _train_round(
    network: DeepIMC, optimiser: torch.optim.Adam, number: int, data: list[Tensor]
) -> tuple[float, int]:
    """The mean loss, and the steps taken."""
    recipe = network.recipe
    if len(data[0]) < 2:
        raise InputError("These ranges give almost no reported cases to learn from. Widen them.")
    if number == 0:
        network.curve_scale.adapt(data[0])
        network.context_scale.adapt(data[1])
    torch.manual_seed(int(np.random.default_rng([recipe.seed, number, 1]).integers(2**63)))
    steps = range(number * STEPS_A_ROUND, min((number + 1) * STEPS_A_ROUND, recipe.steps))
    losses = []
    for step in steps:
        optimiser.param_groups[0]["lr"] = _learning_rate(recipe, step)
        rows = torch.randint(len(data[0]), (recipe.batch,), device=data[0].device)
        *inputs, targets, recovery_rate = (values[rows] for values in data)
        value = loss(network(*inputs), targets, recovery_rate)
        optimiser.zero_grad()
        torch.autograd.backward(value)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        losses.append(value.detach())
    return float(torch.stack(losses).mean()), len(steps)


def _learning_rate(recipe: DeepImcRecipe, step: int) -> float:
    """A short rise and a straight fall to zero. Wider networks take smaller steps."""
    done = (step + 0.5) / recipe.steps
    return 0.03 / math.sqrt(recipe.size.hidden) * min(done / WARM_UP_SHARE, 1 - done)


def _save_checkpoint(
    path: Path, network: DeepIMC, optimiser: torch.optim.Adam, rounds: int
) -> None:
    moments = {
        f"adam/{index}/{name}": value
        for index, state in optimiser.state_dict()["state"].items()
        for name, value in state.items()
    }
    tensors = network.state_dict() | moments | {"rounds": torch.tensor(rounds)}
    write_tensors(path, tensors, network.recipe)


def _resume(path: Path, network: DeepIMC, optimiser: torch.optim.Adam) -> int:
    """Load the checkpoint, and return the rounds that it has behind it."""
    arrays, recipe = read_tensors(path)
    tensors = {name: torch.tensor(values) for name, values in arrays.items()}
    if recipe != network.recipe:
        raise InputError(
            f"{path} is an unfinished run with other settings. Repeat that command to finish it, "
            "choose another folder, or delete the file."
        )
    network.load_state_dict({name: tensors[name] for name in network.state_dict()})
    saved = optimiser.state_dict()
    for key in (key for key in tensors if key.startswith("adam/")):
        _, index, name = key.split("/")
        saved["state"].setdefault(int(index), {})[name] = tensors[key]
    optimiser.load_state_dict(saved)
    return int(tensors["rounds"])
