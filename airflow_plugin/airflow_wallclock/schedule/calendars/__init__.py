"""Which days: business days, holidays, and the phrases that count them."""
