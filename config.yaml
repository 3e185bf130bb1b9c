# Every setting, at its default. docs/settings.md gives the details and the limits.
# Later layers win: this file, then the preset, then --configfile, then --config.
# The presets draft and quick set training.epochs, training.episodes_per_epoch, search.enabled and
# evaluation.episodes. Lengths are in wavelengths, and angles in radians.

preset: paper # paper, draft or quick
device: cpu # cpu or cuda
scene_seed: 0 # of all scenes and noise
seeds: [0] # each training is repeated for each seed
# Also: matched_field, random_design, learned_design, oracle_scatterers, or FILE.py:Class.
methods: [proposed, beamforming_free, ue_only, bcrlb]

room:
  carrier_ghz: null # if set, the coordinates in this section are in metres
  outline: [[0, 0], [35, 0], [35, 55], [0, 55]]
  inner_walls: [] # each a list of corners
  obstacles: [] # each a polygon
  panels: null # a point by each panel's centre; null: the left, right, top and bottom walls
  reverberant: false # true makes the walls and SOs lossless
  bs:
    position: [5.25, 4.4]
    orientation: -0.6 # of the array's axis
    antennas: 4
  ue:
    antennas: 4
    placement: lattice # lattice (multiples of 0.5, shifted by up to 0.05) or continuous
    region: null # a polygon; null: the whole room
  clearance: # between centres, always in wavelengths
    ue_wall: 1.5
    ue_bs: 3.0
    scatterer_wall: 1.0
    scatterer_scatterer: 1.0
    scatterer_antennas: 1.5 # from the UE and the BS
  dipoles: # Table I; always in wavelengths
    antenna: {f_res: 1, chi: 0.5, gamma_loss: 0, spacing: 0.5}
    wall: {f_res: 10, chi: 50, gamma_loss: 10000, spacing: 0.25} # the SOs' too
    ris: {chi: 0.2, gamma_loss: 0.03, spacing: 0.25, wall_gap: 0.25}

# The reference point: what a figure doesn't vary.
scenario:
  walls: 4 # how many of the panels are in use
  n_ris: 100 # in all, the sensors included
  n_scatterers: 4
  n_sensors: 8
pilots:
  frames: 21
  snr_db: 30
  sensing_beam: dft # dft, ones or bs_beam
  ris_states: continuous # continuous, 1bit, 2bit or table_i
mismatch: # of the test episodes' room, against the one that methods are told of
  displacement: 0 # of the outline and the panels
  ris_phase_deg: 0 # each element's error is uniform within this
  common_phase_deg: 0 # of y and y_s, likewise
  extra_scatterers: 0

# What the figures vary.
axes:
  frames: [3, 6, 9, 12, 15, 18, 21]
  snr_db: [0, 10, 20, 30, 40]
  walls: [1, 2, 3, 4]
  n_ris: [20, 60, 100]
  n_sensors: [2, 4, 6]
  n_scatterers: [2, 4, 6]
  displacement: [0, 0.01, 0.05, 0.15, 0.5]
  ris_phase_deg: [0, 15, 30]
  common_phase_deg: [0, 180]
  extra_scatterers: [0, 1]

# Figures of your own, such as {by_bits: {x: pilots.ris_states, values: [1bit, 2bit], y: position_rmse}}
sweeps: {}

training:
  epochs: 200
  episodes_per_epoch: 10680
  # A value pins a hyperparameter. null leaves it to the search; with no search, to the default.
  layers: null # default 2
  units: null # of one LSTM cell; default 45
  learning_rate: null # default 0.001
  batch_size: null # default 128
  dense_units: 96 # of the heads and the design network
  scatterer_loss: last_frame # last_frame or every_frame
  sweep_points: fine_tune # models at another T or SNR: fine_tune or from_scratch
  fine_tune_share: 0.1 # of the training budget

search:
  enabled: true
  trials: 20
  budget: 2 # in trainings at the default hyperparameters
  layers: [2, 4, 6]
  units: [25, 35, 45]
  learning_rate: [0.001, 0.005, 0.01, 0.05]
  batch_size: [32, 64, 128]

bcrlb:
  cell: 0.1
  orientations: 96
  samples: 6 # from the posterior, for the Fisher information
  design_steps: 6 # of projected gradient descent, each frame
  orientation_weight: 1 # of rad² against λ² in Eq. 31
  prune: true # false scores every pose of the grid

matched_field:
  cell: 0.1
  orientations: 96
  design_steps: 4 # of projected gradient descent, each frame; 0 leaves the design random

evaluation:
  episodes: 1000
  validation_episodes: 512
