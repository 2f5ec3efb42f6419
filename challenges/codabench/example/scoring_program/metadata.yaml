command: python3 score.py $input $output
