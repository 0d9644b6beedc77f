"""Dagster assets, checks, jobs and schedules."""
