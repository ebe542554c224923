# @package _global_
defaults: [annealing_fig7, _self_]
figure:
  title: A 10 x 10 image by the hybrid solver
  shared: problem=image problem.size=10 problem.alpha=0.5,0.4,0.3,0.2 solver=dwave_hybrid solver.backend=local
