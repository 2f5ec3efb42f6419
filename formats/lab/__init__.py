"""The evidence lab format: teams submit claims, and maintainers verify them."""
