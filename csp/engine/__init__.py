"""Variables, domains, atoms, the trail and propagation. Everything here is an integer."""
