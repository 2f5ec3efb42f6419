"""Competitions, teams, submissions and runs, with the services, API and admin that act on them."""
