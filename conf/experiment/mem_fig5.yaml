# @package _global_
figure:
  title: Box L1 against maximum entropy, by replica theory
  draw: phase
  metric: log_mse
  columns: 3
  shared: problem.alpha=0.02:1:50 prior.density=0.02:1:50
  sweeps:
    - quick: theory=box_l1
      full: &full problem.alpha=0.01:1:100 prior.density=0.01:1:100
    - {quick: "theory=mem prior=flipping prior.eta=0,0.05,0.1,0.2", full: *full}
    - {quick: "theory=mem prior=deviation prior.epsilon=0.2,0.4,0.6,0.8", full: *full}
