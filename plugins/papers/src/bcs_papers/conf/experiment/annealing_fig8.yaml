# @package _global_
defaults: [annealing_fig7, _self_]
figure:
  title: A 10 x 10 image by the hybrid solver
grid:
  settings:
    solver: dwave_hybrid
    solver.backend: local
