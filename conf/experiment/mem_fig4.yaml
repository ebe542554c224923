# @package _global_
figure:
  title: Replica MSE along alpha, and along the error of the default model
  draw: cuts
  shared: theory=mem prior.density=0.2,0.4,0.6,0.8
  sweeps:
    - {quick: prior=deviation prior.epsilon=0.2 problem.alpha=0.005:1:200}
    - {quick: prior=deviation prior.epsilon=0.005:1:200 problem.alpha=0.3}
    - {quick: prior=flipping prior.eta=0.2 problem.alpha=0.005:1:200}
    - {quick: prior=flipping prior.eta=0:0.5:201 problem.alpha=0.3}
