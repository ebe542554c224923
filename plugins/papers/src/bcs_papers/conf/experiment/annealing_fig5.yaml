# @package _global_
# A solver given on the command line replaces the hybrid one. Its local back end costs nothing.
figure:
  title: Hybrid solver, annealing and basis pursuit on the same instances
  draw: phase
  columns: 3
grid:
  settings:
    problem.n: [50, 100]
    selector: rf
    problem.alpha: {low: 0.01, high: 1, count: 23}
    prior.density: {low: 0.01, high: 1, count: 23}
    trials: 3
  full:
    problem.alpha: {low: 0.01, high: 1, count: 34}
    prior.density: {low: 0.01, high: 1, count: 34}
    trials: 10
  parts:
    - settings:
        solver: dwave_hybrid
        solver.backend: local
    - settings:
        solver: sa_numba
        solver.reads: 64
        solver.sweeps: 400
      baseline: true
    - settings:
        solver: cvxpy_bp
      baseline: true
