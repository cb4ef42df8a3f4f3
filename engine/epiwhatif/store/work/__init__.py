"""What visitors keep: analyses, drafts, scenarios and reports."""
