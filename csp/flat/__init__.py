"""The flat program: what both front ends make of a model, and what presolve rewrites."""
