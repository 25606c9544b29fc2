"""Plots of traces and sweeps. Each draws on `ax`, or on a new figure, and returns the axes."""

from .causes import attempts, latency_parts, link_traffic, wait_reasons
from .results import latency_cdf, link_heat_map, step_breakdown
from .sweeps import cost_against_speed, scaling_curve, sweep_heat_map
from .timelines import gantt, gpu_timeline, placements, queue, utilization

__all__ = ["attempts", "cost_against_speed", "gantt", "gpu_timeline", "latency_cdf", "latency_parts", "link_heat_map",
           "link_traffic", "placements", "queue", "scaling_curve", "step_breakdown", "sweep_heat_map", "utilization",
           "wait_reasons"]
