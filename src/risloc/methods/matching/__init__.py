"""The parts of `matched_field`: a scene fitted to y and y_s, off the grid."""
