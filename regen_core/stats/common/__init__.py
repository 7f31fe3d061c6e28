"""What all statistics share: the design, columns of observations, the clustered test and the verdicts."""
