"""Whether a build's copies are fit for a contest, as figures and as a page."""
