"""Room geometry, scene sampling and the noise level."""
