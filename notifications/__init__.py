"""An extension that sends mail and webhooks about events. docs/notifications.md describes it."""
