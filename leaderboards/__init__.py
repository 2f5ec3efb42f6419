"""Boards kept from the ledger, and the pages, API and sockets that show them."""
