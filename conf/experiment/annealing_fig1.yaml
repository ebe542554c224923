# @package _global_
# `shared` and each sweep's `quick` are words of `bcs sweep`; --full adds the sweep's `full` on top.
figure:
  title: Annealing with a fixed lambda, N = 100
  draw: phase
  columns: 3
  shared: problem.n=100 selector=fixed selector.value=1e-6,0.01,0.02,0.05,0.1,1
  sweeps:
    - quick: solver=sa_numba solver.reads=64 solver.sweeps=400 problem.alpha=0.01:1:34 prior.density=0.01:1:34 trials=10
      full: problem.alpha=0.01:1:100 prior.density=0.01:1:100 trials=20
