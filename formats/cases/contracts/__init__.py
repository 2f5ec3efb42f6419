"""The contracts for challenges and schedules that run entries on the organizer's cases."""
