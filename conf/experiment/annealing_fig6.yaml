# @package _global_
figure:
  title: From an image to a QUBO and back
  draw: schematic
  shared: problem=image problem.size=10 problem.alpha=0.5
  sweeps:
    - quick: solver=sa_numba selector=rf
