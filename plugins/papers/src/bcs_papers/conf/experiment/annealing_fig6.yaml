# @package _global_
figure:
  title: From an image to a QUBO and back
  draw: schematic
grid:
  settings:
    problem: image
    problem.size: 10
    problem.alpha: 0.5
    solver: sa_numba
    selector: rf
