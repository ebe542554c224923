# @package _global_
figure:
  title: Replica MSE along alpha, and along the error of the default model
  draw: cuts
grid:
  settings:
    theory: mem
    prior.density: [0.2, 0.4, 0.6, 0.8]
  parts:
    - settings:
        prior: deviation
        prior.epsilon: 0.2
        problem.alpha: {low: 0.005, high: 1, count: 200}
    - settings:
        prior: deviation
        prior.epsilon: {low: 0.005, high: 1, count: 200}
        problem.alpha: 0.3
    - settings:
        prior: flipping
        prior.eta: 0.2
        problem.alpha: {low: 0.005, high: 1, count: 200}
    - settings:
        prior: flipping
        prior.eta: {low: 0, high: 0.5, count: 201}
        problem.alpha: 0.3
