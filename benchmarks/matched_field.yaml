# The figures of docs/matched_field.md:
#   snakemake figures/by_snr.pdf figures/by_room.pdf --cores 3 --configfile benchmarks/matched_field.yaml
methods: [matched_field]
room:
  ue: {placement: continuous}
axes: {frames: [21]}
sweeps:
  by_snr:
    x: pilots.snr_db
    values: [10, 30]
    y: &metrics
      - within_half_wavelength
      - position_median
      - position_rmse
      - position_crb
      - scatterers_within_wavelength
      - region_coverage
  by_room: {x: room.reverberant, values: [false, true], y: *metrics}
