"""Each flow is one transaction across the apps. It wakes the workers after it commits."""
