"""Charts that we draw ourselves, as plain SVG."""
