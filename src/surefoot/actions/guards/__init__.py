"""What is asked about every step and every request, and may say no."""
