# @package _global_
# The figure has its own two-variable problem, and takes only the solver from here.
figure:
  title: One flipped entry of the default model, N = 2 and M = 1
  draw: two_variables
grid:
  settings:
    problem.n: 2
    solver: mem_admm
