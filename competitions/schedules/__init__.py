"""Schedules decide which runs should exist. This package has their contract and the core's schedules."""
