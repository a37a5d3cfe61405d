"""Figures and pages. All of their numbers come from C++, as JSON.

The command has this package built in and runs it by itself, so it imports nothing else of phdim.
"""
