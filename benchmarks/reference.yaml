# The draft figures of docs/matched_field.md:
#   snakemake figures/{designs,displaced,ris_phase,common_phase,extra_so}.pdf --cores 2 \
#       --configfile benchmarks/reference.yaml
preset: draft
methods: [proposed]
axes: {frames: [21]}
sweeps:
  displaced: {x: mismatch.displacement, values: [0, 0.01, 0.05, 0.15, 0.5], y: &y [position_rmse, position_median]}
  ris_phase: {x: mismatch.ris_phase_deg, values: [0, 30], y: *y}
  common_phase: {x: mismatch.common_phase_deg, values: [0, 180], y: *y}
  extra_so: {x: mismatch.extra_scatterers, values: [0, 1], y: *y}
  designs:
    x: pilots.snr_db
    values: [30]
    y: [position_rmse, position_median, orientation_rmse]
    methods: [proposed, random_design, learned_design]
