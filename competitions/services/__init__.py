"""Every change to the records. Services own the transactions; views, admin and tasks only call them."""
