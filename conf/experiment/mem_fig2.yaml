# @package _global_
figure:
  title: "Maximum entropy with the flipping model: replica theory, and ADMM at N = 1,000"
  draw: phase
  metric: log_mse
  x: prior.eta
  order: [density]
  columns: 2
  shared: prior=flipping prior.density=0.2,0.8
  sweeps:
    - quick: theory=mem problem.alpha=0.02:0.98:49 prior.eta=0:0.5:50
      full: problem.alpha=0.01:1:100 prior.eta=0:0.5:100
      baseline: true
    - quick: solver=mem_admm problem.n=1000 problem.alpha=0.02:0.98:25 prior.eta=0:0.5:15
      full: problem.alpha=0.02:0.98:49 prior.eta=0:0.5:50
