"""From a series and settings to a fit, and how well past fits would have forecast."""
