# @package _global_
defaults: [annealing_fig2, _self_]
figure:
  title: Residuals on the held-out regimes
  draw: residuals
