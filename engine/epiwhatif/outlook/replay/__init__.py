"""A fit's draws, run again through the past and on into the coming days."""
