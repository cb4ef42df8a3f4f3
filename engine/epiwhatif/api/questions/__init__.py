"""What is asked of a fit: the last weeks in full, the trend, Rt and the season."""
