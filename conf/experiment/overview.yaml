# @package _global_
# The picture in the README.
figure:
  title: Exact recovery at N = 100 from float64 data
  draw: phase
  metric: recovery
  columns: 3
  shared: problem.n=100 problem.alpha=0.01:1:18 prior.density=0.01:1:18 trials=2
  sweeps:
    - quick: solver=cvxpy_bp
      full: &full problem.alpha=0.01:1:34 prior.density=0.01:1:34 trials=4
      baseline: true
    - {quick: solver=sa_numba solver.reads=64 solver.sweeps=400 selector=rf, full: *full, baseline: true}
    - {quick: solver=auto time_limit=1, full: *full}
