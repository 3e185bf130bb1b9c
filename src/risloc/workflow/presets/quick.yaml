# Figure 6 in about a quarter of an hour on 2 cores. The networks barely learn.
training:
  epochs: 4
  episodes_per_epoch: 2500
search:
  enabled: false
evaluation:
  episodes: 32
