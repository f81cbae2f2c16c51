"""Those who decide what to do next, behind one small protocol. None imports another."""
