"""What do the hand-written numerical routines save, beside the library's?

The fits run twice, each in a process of its own: as they are, and with the C library's functions
in place of `vector_math`. Times are CPU times, with compilation left out.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
import types

import numpy as np


def milliseconds(work, repeats=5):
    times = []
    for _ in range(repeats + 1):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * min(times[1:])


def use_the_c_library():
    module = types.ModuleType("epiwhatif.epidemic.vector_math")
    vars(module).update(
        log=math.log, exp=math.exp, log1p=math.log1p, expm1=math.expm1, log_gamma=math.lgamma
    )
    sys.modules[module.__name__] = module


def fits():
    from benchmarks.guide import reference_cases, reference_fitter

    for name, case in reference_cases().items():
        fit = reference_fitter(case)
        print(f"  {name}: {milliseconds(lambda fit=fit: fit(1)):.0f} ms", flush=True)


def quantile_functions():
    """Each on what one scenario needs: 1,000 draws of 180 days."""
    from scipy.stats import binom, nbinom

    from epiwhatif.epidemic import binomial
    from epiwhatif.epidemic.compiled import kernel
    from epiwhatif.outlook.replay.chance import noisy_counts

    rng = np.random.default_rng(1)
    means, levels = np.exp(rng.uniform(0, 7, (1000, 180))), rng.random((1000, 180))
    ours = milliseconds(lambda: noisy_counts(means, np.full(1000, 20.0), 1, "reports"))
    theirs = milliseconds(lambda: nbinom.ppf(levels, 20, 20 / (20 + means)), 1)
    print(f"Negative-binomial quantiles: {ours:.1f} ms, and {theirs:.0f} ms with scipy")

    people, lanes = means.round().reshape(-1, binomial.LANES), binomial.LANES
    levels, quantiles = levels.reshape(people.shape), binomial.binomial_quantiles
    first_people, first_chance, first_level = binomial.PEOPLE, binomial.CHANCE, binomial.LEVEL

    @kernel
    def in_blocks(people, levels, block):
        for row in range(len(people)):
            for k in range(lanes):
                block[first_people + k], block[first_chance + k] = people[row, k], 0.2
                block[first_level + k] = levels[row, k]
            quantiles(block)

    ours = milliseconds(lambda: in_blocks(people, levels, np.zeros(binomial.FIRST_FREE)))
    theirs = milliseconds(lambda: binom.ppf(levels, people, 0.2), 1)
    print(f"Binomial quantiles: {ours:.1f} ms, and {theirs:.0f} ms with scipy")


def main():
    if sys.argv[1:] == ["--c-library"]:
        use_the_c_library()
        return fits()
    print("The guide's Bayesian fits")
    fits()
    print("The same with the C library's log, exp and lgamma", flush=True)
    with tempfile.TemporaryDirectory() as folder:  # These kernels must stay out of the real cache.
        command = [sys.executable, "-m", "benchmarks.numerics", "--c-library"]
        subprocess.run(command, env={**os.environ, "NUMBA_CACHE_DIR": folder}, check=True)
    return quantile_functions()


if __name__ == "__main__":
    main()
