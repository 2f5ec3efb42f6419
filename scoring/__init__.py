"""What results add up to: outcome values, the Scoring contract, and a file for each method."""
