"""Who a visitor is, and how much they may compute and store."""
