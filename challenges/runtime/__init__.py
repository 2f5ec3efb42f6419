"""The driver, which plays a challenge against its entries and keeps their clocks."""
