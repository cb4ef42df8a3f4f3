"""The agent-based model: its steps, its runs and its filter."""
