"""What is true of a campaign: its answers, the rows that were sent, and its texts' vectors.

It knows which file in the folder holds each of them, and nothing of models.
"""
