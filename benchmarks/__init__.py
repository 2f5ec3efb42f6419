"""Speed targets, as ratios within one run. `./run bench [NAME]` prints them, and fails on a missed one."""
