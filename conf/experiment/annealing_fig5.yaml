# @package _global_
# A solver given on the command line replaces the hybrid one. Its local back end costs nothing.
figure:
  title: Hybrid solver, annealing and basis pursuit on the same instances
  draw: phase
  columns: 3
  shared: problem.n=50,100 selector=rf problem.alpha=0.01:1:23 prior.density=0.01:1:23 trials=3
  sweeps:
    - quick: solver=dwave_hybrid solver.backend=local
      full: &full problem.alpha=0.01:1:34 prior.density=0.01:1:34 trials=10
    - {quick: solver=sa_numba solver.reads=64 solver.sweeps=400, full: *full, baseline: true}
    - {quick: solver=cvxpy_bp, full: *full, baseline: true}
