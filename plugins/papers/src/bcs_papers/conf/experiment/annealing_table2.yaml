# @package _global_
defaults: [annealing_fig2, _self_]
figure:
  title: How well lambda is predicted
  draw: scores
