"""What is pushed over sockets."""
