"""Logs of an agent's attempts at tasks, scored as in Phuong et al. (2024), arXiv 2403.13793."""
