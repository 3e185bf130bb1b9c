# A tenth of the training.
training:
  epochs: 20
search:
  enabled: false
evaluation:
  episodes: 200
