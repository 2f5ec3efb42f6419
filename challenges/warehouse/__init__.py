"""The warehouse challenge: lay out 960 shelves, then steer 96 robots to deliver from them."""
