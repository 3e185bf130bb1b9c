# Figure 6 in about a quarter of an hour on 2 cores. The networks barely learn.
training:
  epochs: 2
  episodes_per_epoch: 4000
search:
  enabled: false
evaluation:
  episodes: 24
