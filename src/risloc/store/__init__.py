"""netCDF cubes, stamped PDFs and their provenance."""
