# @package _global_
# The paper lists 0.002 between 0.005 and 0.1, which we read as 0.02.
figure:
  title: A 10 x 10 image by annealing
  draw: image_panel
grid:
  settings:
    problem: image
    problem.size: 10
    problem.alpha: [0.5, 0.4, 0.3, 0.2]
    solver: sa_openjij
  parts:
    - settings:
        selector: rf
    - settings:
        selector: fixed
        selector.value: [1e-6, 0.005, 0.02, 0.1, 1]
