# A tiny room and tiny budgets: every rule runs, and nothing learns.
room:
  outline: [[0, 0], [8, 0], [8, 10], [0, 10]]
  bs: {position: [2.1, 1.7]}
scenario: {walls: 2, n_ris: 12, n_scatterers: 1, n_sensors: 2}
pilots: {frames: 4, snr_db: 30}
axes:
  frames: [2, 4]
  snr_db: [30]
  walls: [2]
  n_ris: [8, 12]
  n_sensors: [2]
  n_scatterers: [1]
  displacement: [0, 0.1]
  ris_phase_deg: [0]
  common_phase_deg: [0]
  extra_scatterers: [0]
training: {epochs: 2, episodes_per_epoch: 64, dense_units: 8}
search: {trials: 2, layers: [1, 2], units: [4, 6], learning_rate: [0.001], batch_size: [16]}
bcrlb: {cell: 0.2, orientations: 24, samples: 2, design_steps: 2}
matched_field: {cell: 0.2, orientations: 24, design_steps: 2}
evaluation: {episodes: 6, validation_episodes: 16}
