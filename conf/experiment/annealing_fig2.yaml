# @package _global_
# The reference search. With --full, it made the selectors that ship with bcs.
figure:
  title: The best lambda of each regime
  draw: lambda_maps
  rows: search
  shared: selector=fixed selector.value=1e-6:1:50 paired=false
  sweeps:
    - quick: solver=sa_numba solver.reads=64 solver.sweeps=400 problem.n=50 problem.alpha=0.01:1:20 prior.density=0.01:1:20 trials=4
      full: problem.alpha=0.01:1:50 prior.density=0.01:1:50 trials=20
    - quick: solver=sa_numba solver.reads=64 solver.sweeps=400 problem.n=100 problem.alpha=0.02:1:20 prior.density=0.02:1:20 trials=4
      full: problem.alpha=0.02:1:50 prior.density=0.02:1:50 trials=20
