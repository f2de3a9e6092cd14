"""What the organizer's pages and the organizer's API share: inputs, answers and exports."""
