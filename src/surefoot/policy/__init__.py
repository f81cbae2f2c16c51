"""What is allowed, as pure functions: which addresses may be reached, and where a secret may go."""
