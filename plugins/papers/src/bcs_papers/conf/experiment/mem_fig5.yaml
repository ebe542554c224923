# @package _global_
figure:
  title: Box L1 against maximum entropy, by replica theory
  draw: phase
  metric: log_mse
  columns: 3
grid:
  settings:
    problem.alpha: {low: 0.02, high: 1, count: 50}
    prior.density: {low: 0.02, high: 1, count: 50}
  full:
    problem.alpha: {low: 0.01, high: 1, count: 100}
    prior.density: {low: 0.01, high: 1, count: 100}
  parts:
    - settings:
        theory: box_l1
    - settings:
        theory: mem
        prior: flipping
        prior.eta: [0, 0.05, 0.1, 0.2]
    - settings:
        theory: mem
        prior: deviation
        prior.epsilon: [0.2, 0.4, 0.6, 0.8]
