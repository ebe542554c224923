# @package _global_
figure:
  title: Annealing with a fixed lambda, N = 100
  draw: phase
  columns: 3
grid:
  settings:
    problem.n: 100
    selector: fixed
    selector.value: [1e-6, 0.01, 0.02, 0.05, 0.1, 1]
    solver: sa_numba
    solver.reads: 64
    solver.sweeps: 400
    problem.alpha: {low: 0.01, high: 1, count: 34}
    prior.density: {low: 0.01, high: 1, count: 34}
    trials: 10
  full:
    problem.alpha: {low: 0.01, high: 1, count: 100}
    prior.density: {low: 0.01, high: 1, count: 100}
    trials: 20
