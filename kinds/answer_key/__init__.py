"""Hidden answers: exact flags, multiple choice, or yes and no."""
