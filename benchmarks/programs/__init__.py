"""What runs in processes of its own, so that nothing measured shares a GIL or a memory count."""
