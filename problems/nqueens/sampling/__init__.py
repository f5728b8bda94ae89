"""Random boards, and how many there are where counting takes too long."""
