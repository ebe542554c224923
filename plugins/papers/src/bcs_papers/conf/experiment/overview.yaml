# @package _global_
# The picture in the README.
figure:
  title: Exact recovery at N = 100 from float64 data
  draw: phase
  metric: recovery
  columns: 3
grid:
  settings:
    problem.n: 100
    problem.alpha: {low: 0.01, high: 1, count: 18}
    prior.density: {low: 0.01, high: 1, count: 18}
    trials: 2
  full:
    problem.alpha: {low: 0.01, high: 1, count: 34}
    prior.density: {low: 0.01, high: 1, count: 34}
    trials: 4
  parts:
    - settings:
        solver: cvxpy_bp
      baseline: true
    - settings:
        solver: sa_numba
        solver.reads: 64
        solver.sweeps: 400
        selector: rf
      baseline: true
    - settings:
        solver: auto
        time_limit: 1
