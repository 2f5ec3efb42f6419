"""Boards computed from the ledger, and the admin pages, API and sockets that show them."""
