"""A piece of work: its series, its further signals and next week's update."""
