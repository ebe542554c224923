# @package _global_
figure:
  title: "Maximum entropy with the deviation model: replica theory, and ADMM at N = 1,000"
  draw: phase
  metric: log_mse
  x: prior.epsilon
  order: [density]
  columns: 2
grid:
  settings:
    prior: deviation
    prior.density: [0.2, 0.8]
  parts:
    - settings:
        theory: mem
        problem.alpha: {low: 0.02, high: 0.98, count: 49}
        prior.epsilon: {low: 0.02, high: 1, count: 50}
      full:
        problem.alpha: {low: 0.01, high: 1, count: 100}
        prior.epsilon: {low: 0.02, high: 1, count: 100}
      baseline: true
    - settings:
        solver: mem_admm
        problem.n: 1000
        problem.alpha: {low: 0.02, high: 0.98, count: 25}
        prior.epsilon: {low: 0.02, high: 1, count: 15}
      full:
        problem.alpha: {low: 0.02, high: 0.98, count: 49}
        prior.epsilon: {low: 0.02, high: 1, count: 50}
