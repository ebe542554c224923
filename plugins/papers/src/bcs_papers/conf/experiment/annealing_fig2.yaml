# @package _global_
# The reference search. With --full, it made the selectors that ship with bcs.
figure:
  title: The best lambda of each regime
  draw: lambda_maps
  rows: search
grid:
  settings:
    selector: fixed
    selector.value: {low: 1e-6, high: 1, count: 50}
    paired: false
    solver: sa_numba
    solver.reads: 64
    solver.sweeps: 400
    trials: 4
  full:
    trials: 20
  parts:
    - settings:
        problem.n: 50
        problem.alpha: {low: 0.01, high: 1, count: 20}
        prior.density: {low: 0.01, high: 1, count: 20}
      full:
        problem.alpha: {low: 0.01, high: 1, count: 50}
        prior.density: {low: 0.01, high: 1, count: 50}
    - settings:
        problem.n: 100
        problem.alpha: {low: 0.02, high: 1, count: 20}
        prior.density: {low: 0.02, high: 1, count: 20}
      full:
        problem.alpha: {low: 0.02, high: 1, count: 50}
        prior.density: {low: 0.02, high: 1, count: 50}
