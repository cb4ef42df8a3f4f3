"""Networks as safetensors files, each holding its recipe."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from epiwhatif.core.errors import InputError
from epiwhatif.core.paths import MODELS_FOLDER
from epiwhatif.networks.deepimc.features import CHANNELS, CONTEXT, TARGETS, Inputs
from epiwhatif.networks.deepimc.network import Array, Network
from epiwhatif.networks.deepimc.posterior import ask
from epiwhatif.networks.deepimc.recipe import FOLDER_VARIABLE, DeepImcRecipe, Task


def file_name(task: Task) -> str:
    return f"deepimc-{task}.safetensors"


def write_tensors(path: Path, tensors: Mapping[str, Array], recipe: DeepImcRecipe) -> None:
    """An interruption leaves the previous file whole."""
    on_cpu = {name: tensor.numpy(force=True) for name, tensor in tensors.items()}
    partial = path.with_suffix(".partial")
    partial.write_bytes(save(on_cpu, {"recipe": recipe.to_json()}))
    partial.replace(path)


def read_tensors(path: Path) -> tuple[dict[str, Array], DeepImcRecipe]:
    try:
        with safe_open(path, "numpy") as file:
            names = file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
            return tensors, DeepImcRecipe.from_json((file.metadata() or {})["recipe"])
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is missing or is not a DeepIMC file. Make it with `epiwhatif train-deepimc`."
        ) from error


def load_network(task: Task) -> Network:
    """The user's own network for `task` if they have trained one, or else the shipped one."""
    folder, name = os.environ.get(FOLDER_VARIABLE), file_name(task)
    if folder and not Path(folder).is_dir():
        raise InputError(f"{FOLDER_VARIABLE} must name a folder of weights; {folder} is not one.")
    if folder and (own := Path(folder, name)).exists():
        return read_network(own)
    return _read_network(MODELS_FOLDER / name, 0)


def read_network(path: Path) -> Network:
    """Read again whenever the file changes, as it does when a user retrains."""
    return _read_network(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=4)
def _read_network(path: Path, version: int) -> Network:
    tensors, recipe = read_tensors(path)
    network, task = Network(recipe, tensors), recipe.task
    unfinished = InputError(f"{path} does not hold finished weights for the task in its name.")
    if path.name != file_name(task) or "rounds" in tensors:
        raise unfinished
    shapes = (1, 1, CHANNELS[task]), (1, CONTEXT[task]), (1, len(TARGETS[task]))
    try:
        ask(network, Inputs(*map(np.zeros, shapes)))
    except (KeyError, ValueError) as error:
        raise unfinished from error
    return network
