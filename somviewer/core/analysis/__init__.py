"""Findings from a trained map: clusters, densities, projections, explanations and the health check."""
