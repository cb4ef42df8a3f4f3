"""What-ifs on the fit that a plan calls for."""
