max_score: 40
require_pass: secret/group2
