"""What is to be compared: scenarios, and what they mean on one series."""
