"""The pages of a round's Manage tab."""
