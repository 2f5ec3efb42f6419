"""The Challenge and SubmissionKind contracts, and the values that they exchange with the driver."""
