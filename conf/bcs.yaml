# The root config. Problems, priors, channels, solvers, selectors and theories are the installed dataclasses.
defaults:
  - top_level
  - _self_
  - problem: gaussian
  - prior: bernoulli
  - channel: gaussian
  - solver: auto
  - selector: bayes
  - theory: null
  - executor: joblib
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

hydra:
  output_subdir: null
  run:
    dir: ${out}
  sweep:
    dir: ${out}
    subdir: .
  job:
    name: bcs
    chdir: false
  help:
    app_name: bcs run
    header: Solve a generated problem and store its row. Add -m to run a job for each of several values.
    footer: Hydra's own flags are listed by --hydra-help.
