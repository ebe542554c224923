# @package _global_
figure:
  title: Annealing with the forest's lambda
  draw: phase
  columns: 2
grid:
  settings:
    problem.n: [30, 40, 80, 100]
    selector: rf
    solver: sa_numba
    solver.reads: 64
    solver.sweeps: 400
    problem.alpha: {low: 0.01, high: 1, count: 34}
    prior.density: {low: 0.01, high: 1, count: 34}
    trials: 20
  full:
    problem.alpha: {low: 0.01, high: 1, count: 100}
    prior.density: {low: 0.01, high: 1, count: 100}
