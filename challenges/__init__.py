"""What is played and what is handed in: two contracts, the driver, and a folder for each plugin."""
