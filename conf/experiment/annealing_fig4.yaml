# @package _global_
figure:
  title: Annealing with the forest's lambda
  draw: phase
  columns: 2
  shared: problem.n=30,40,80,100 selector=rf
  sweeps:
    - quick: solver=sa_numba solver.reads=64 solver.sweeps=400 problem.alpha=0.01:1:34 prior.density=0.01:1:34 trials=20
      full: problem.alpha=0.01:1:100 prior.density=0.01:1:100
